"""TD: learning from each step, by trusting the next estimate."""

from gridrl.ui import shell
from gridrl.ui.panels import learning

shell.enter()
learning.page("td")
