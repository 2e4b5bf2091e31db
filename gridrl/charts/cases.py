"""The case that a student's function gets wrong, beside the right answer."""

import altair as alt

from gridrl.charts import grids
from gridrl.charts.standalone import as_altair
from gridrl.checking.code.report import Case

_question = as_altair(grids.question)


def failing_case(case: Case) -> alt.HConcatChart:
    """The wrong states are outlined. A learner's steps are drawn on the world, at the left."""
    charts = [
        _question(case.world, "Yours", tables={case.kind: case.yours}, wrong=case.wrong),
        _question(case.world, "Right", tables={case.kind: case.right}),
    ]
    if case.path:
        charts.insert(0, _question(case.world, "The steps", path=case.path))
    return alt.hconcat(*charts)
