"""The report: `gather` reads the views, `compose` words them as blocks, and `write` renders."""
