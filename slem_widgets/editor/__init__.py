"""The DAG editor: the only code that knows ipycytoscape."""
