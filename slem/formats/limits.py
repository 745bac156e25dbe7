"""Sizes past which DAG text is refused. Each is set above real use."""

MAX_CHARACTERS = 500_000
MAX_TOKENS = 100_000  # names, symbols and line ends
MAX_NESTING = 20
MAX_STATED_ARROWS = 20_000  # after groups are multiplied out, repeats included
MAX_COORDINATE = 1e12
