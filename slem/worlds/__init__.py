"""Simulated worlds, whose true answers are known."""
