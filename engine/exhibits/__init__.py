"""One file for each thing shown: when it applies, its tables, its chart and its caption. See `registry`."""
