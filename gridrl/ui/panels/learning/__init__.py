"""The tabs that the Monte Carlo and TD pages share."""
