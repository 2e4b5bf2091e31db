"""Reading an answer, the verdict on it, and the mistakes that are known."""
