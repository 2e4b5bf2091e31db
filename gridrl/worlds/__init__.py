"""Grid worlds: their maps and rules, their MDP, and sampling it."""
