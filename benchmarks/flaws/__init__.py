"""How often a flaw that is planted in a clean table is caught, and how often a clean table raises a false alarm."""
