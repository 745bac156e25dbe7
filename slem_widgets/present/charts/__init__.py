"""Each plot as plain data, which bqplot draws on screen and `svg` draws for the report."""
