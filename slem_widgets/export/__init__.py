"""Taking work out of the explorer: the DAG as text, the analysis as code, and the report."""
