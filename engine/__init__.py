"""Doing the work: planning, methods, kernels, workers and the `engine` command."""
