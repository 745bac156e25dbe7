"""A student's work as a file to hand in, and the marking of a folder of them."""
