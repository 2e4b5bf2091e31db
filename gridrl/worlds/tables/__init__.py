"""Any MDP, written as a table of named states and actions."""
