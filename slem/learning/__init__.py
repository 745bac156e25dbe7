"""Reading columns, and fitting an ensemble for each variable."""
