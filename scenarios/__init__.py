"""What to study: validated specs, catalogs and data generators."""
