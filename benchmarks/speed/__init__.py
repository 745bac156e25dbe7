"""The time and memory of every public call, over many kinds and sizes of input."""
