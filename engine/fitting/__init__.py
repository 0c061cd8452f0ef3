"""One fit, from its sample to its row in the store."""
