"""Splitting an effect by the way it takes, for everyone or at each value of a moderator."""

from slem.estimators.mediation.table import mediation

__all__ = ["mediation"]
