"""What the pages draw, as Altair charts: results in, charts out. See docs/api.md."""

from gridrl.charts import curves, grids, playback, pulls, run_curves, updates
from gridrl.charts.standalone import as_altair

world = as_altair(grids.world)
values = as_altair(grids.values)
action_values = as_altair(grids.action_values)
marked = as_altair(grids.marked)
visits = as_altair(pulls.visits)

sweeps = as_altair(playback.sweeps)
training = as_altair(playback.training)
episode = as_altair(updates.episode)
flips = as_altair(playback.flips)

convergence = as_altair(curves.convergence)
race = as_altair(curves.race)
returns = as_altair(run_curves.returns)
changes = as_altair(run_curves.changes)
learning_curves = as_altair(curves.learning_curves)
seed_dots = as_altair(curves.seed_dots)
parameter_study = as_altair(curves.parameter_study)
