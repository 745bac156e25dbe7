"""`slem-widgets marks`: from a folder of hand-ins to a spreadsheet and a page to project."""
