"""Exact values and the optimum at any γ: the answers that all else is held against."""
