"""State as words, tables and plot descriptions, for the screen and the report alike.

Nothing here imports a widget library.
"""
