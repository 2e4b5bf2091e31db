"""What the tabs hold, a folder for each page."""
