"""Checking a student's own function. `check.py` is the way in."""
