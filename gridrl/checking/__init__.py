"""Reading an answer, and marking it."""
