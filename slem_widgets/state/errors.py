"""An error as plain text for the screen."""

from slem.errors import SlemError


def explain(error: Exception) -> str:
    if isinstance(error, SlemError):
        return str(error)
    return f"Something went wrong inside slem ({type(error).__name__}: {error})."
