"""Keeping work: in a study file, or as a draft until it has one."""
