"""Checking, reasoning about, laying out and writing DAGs."""
