"""Drawings on axes: a line of states, panels of heatmaps, or a bandit's arms."""
