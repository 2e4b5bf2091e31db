"""The Altair layout of one state's action values: for each action a name, a bar and a number."""

from functools import cache

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import Spec, expression, layout

LINE = 16  # px, of a name


@cache
def bar_layout(actions: int, name_lines: int) -> Spec:
    """Draws the table "bars", which has the columns action, q, text and colour."""
    names = alt.Axis(
        labelFontSize=15,
        labelColor=palette.TEXT,
        ticks=False,
        domain=False,
        labelPadding=8,
        labelLimit=0,  # a name is wrapped, and never cut
        labelExpr="split(datum.value, '\\n')",
        labelOverlap=False,
        labelFlush=False,
        labelLineHeight=LINE,
        labelOffset=expression(f"(1 - length(split(datum.value, '\\n'))) * {LINE / 2}"),
    )
    y = alt.Y("action:N", sort=None, title=None, axis=names)
    rows = alt.Chart(alt.NamedData("bars")).encode(y=y)

    # The bars leave room on the right for the numbers.
    scale = alt.Scale(range=[0, expression("max(40, width - 125)")], nice=False)
    x = alt.X("q:Q", axis=None, scale=scale)
    bars = rows.mark_bar(fill=expression("datum.colour"), cornerRadius=3).encode(x=x)
    numbers = rows.mark_text(
        x=expression("width - 115"), align="left", fontSize=16, fontWeight=600, fill=palette.TEXT
    ).encode(text="text:N")

    height = min(30 * actions, 190) + 10
    if name_lines > 1:
        height = actions * (name_lines * LINE + 8)
    spec = layout(alt.layer(bars, numbers, height=height))
    return spec | {"usermeta": {"embedOptions": {"renderer": "svg", "padding": 2}}}
