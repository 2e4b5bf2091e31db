"""What the tabs hold. Each panel draws one tab, and caches whatever it computes."""
