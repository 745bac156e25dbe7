"""A student's work: how it is kept, restored and handed in."""
