"""Running the algorithms: plans, runs, scores, comparisons and studies."""
