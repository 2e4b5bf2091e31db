"""Drawings of a world whose states are only names: a graph, or a list."""
