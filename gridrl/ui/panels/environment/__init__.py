"""The Environment page's tabs."""
