"""The document, its history, the numbers that follow from it, and the one observable model."""
