"""Checks of a DAG and an estimate against the data."""
