"""Grid worlds: one way to write an MDP down, and one way to draw it."""
