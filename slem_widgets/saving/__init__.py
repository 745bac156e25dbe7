"""Keeping a study in a file, and keeping unsaved drawings across reruns of a cell."""
