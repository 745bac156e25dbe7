"""The plots. Each takes an Explorer or an ExplorerState, and can sit in any layout."""
