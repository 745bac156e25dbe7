"""The views made of text, tables and controls."""
