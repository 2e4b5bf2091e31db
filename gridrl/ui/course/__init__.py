"""Lessons, and the questions that they and lecturers ask."""
