"""Ways to write an MDP down. Each gives a model, names, a layout and rules."""
