"""The kinds of data that a scenario can have. Each has its spec, and a way to draw a population for a seed."""
