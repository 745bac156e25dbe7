"""Reading a frame's columns as variables, and its rows as a table."""
