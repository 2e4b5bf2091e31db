"""Monte Carlo: learning from the returns of whole episodes."""

from gridrl.ui import shell
from gridrl.ui.panels import learning

shell.enter()
learning.page("monte_carlo")
