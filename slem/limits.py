"""Sizes past which input is refused. Each is set above real use."""

MAX_VARIABLES = 200
MAX_ARROWS = 2000
MAX_PARENTS = 80
MAX_LEVELS = 60
