"""The kinds of outcome. Whatever differs between them is a method of `Outcome`."""
