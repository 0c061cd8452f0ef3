"""The steps that bring a store of an earlier format up to date."""
