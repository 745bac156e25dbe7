"""Laying a DAG out, routing its arrows, and drawing it as SVG."""
