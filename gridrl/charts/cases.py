"""The case that a student's function gets wrong, beside the right answer."""

import altair as alt

from gridrl.charts import grids
from gridrl.charts.standalone import as_altair
from gridrl.checking.code.report import Case

_question = as_altair(grids.question)


def failing_case(case: Case) -> alt.HConcatChart:
    """The wrong states are outlined."""
    yours = _question(case.world, "Yours", tables={case.kind: case.yours}, wrong=case.wrong)
    right = _question(case.world, "Expected", tables={case.kind: case.right})
    return alt.hconcat(yours, right)
