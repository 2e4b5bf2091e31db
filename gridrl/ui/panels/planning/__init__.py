"""The Planning page's tabs."""
