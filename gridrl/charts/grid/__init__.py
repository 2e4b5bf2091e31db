"""How a grid world is drawn. No other chart knows of rows and columns."""
