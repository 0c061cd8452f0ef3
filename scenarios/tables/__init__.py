"""A user's data file, read into numbers with an account of what was understood."""
