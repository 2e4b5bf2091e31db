"""The forms that an answer can take. Each form draws its input, and reads, marks and writes it."""
