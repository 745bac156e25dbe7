"""Reasoning about a checked DAG. `slem.reasoning` takes DAGs in any form."""
