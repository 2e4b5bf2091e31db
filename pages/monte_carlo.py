"""Monte Carlo: learning from the returns of whole episodes."""

from gridrl.ui import shell
from gridrl.ui.panels.learning import outline
from gridrl.ui.session import state

sidebar_top = shell.enter()
outline.page(state.settings().monte_carlo, sidebar_top)
