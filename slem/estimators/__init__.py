"""One estimator to a file. Each identifies its quantity in the DAG, then estimates it."""
