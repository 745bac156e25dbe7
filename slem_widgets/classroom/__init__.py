"""A class's page: the menu of scenarios around an explorer, and the server that shows it."""
