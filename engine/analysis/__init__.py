"""From stored fits to findings."""
