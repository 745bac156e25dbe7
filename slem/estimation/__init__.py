"""Simulating interventions, and estimating effects with their intervals."""
