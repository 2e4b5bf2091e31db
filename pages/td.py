"""TD: learning from each step, by trusting the next estimate."""

from gridrl.ui import shell
from gridrl.ui.panels.learning import outline
from gridrl.ui.session import state

sidebar_top = shell.enter()
outline.page(state.settings().td, sidebar_top)
