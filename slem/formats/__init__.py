"""DAGs as text: reading DAGitty, arrow lines and lavaan, and writing DAGitty, lavaan and DOT."""
