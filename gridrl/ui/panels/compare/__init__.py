"""The Compare page's tabs."""
