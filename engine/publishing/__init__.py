"""Reports and exports. Every statistic in them comes from a view."""
