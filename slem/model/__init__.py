"""A fitted mechanism for each variable, and the simulation of do() through them."""
