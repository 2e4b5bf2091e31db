"""The yardstick for pages: a grid dashboard in the usual style, on Streamlit's default settings.

It learns nothing. Each rerun builds three Altair charts of a 4×12 grid, with five layers each.
"""

import altair as alt
import pandas as pd
import streamlit as st


def grid_chart(discount):
    rows = [{"row": r, "column": c, "value": discount**c} for r in range(4) for c in range(12)]
    grid = alt.Chart(pd.DataFrame(rows)).encode(x="column:O", y="row:O")
    return alt.layer(
        grid.mark_rect().encode(color="value:Q", tooltip=["row", "column", "value"]),
        grid.transform_filter("datum.row == 3 && datum.column > 0").mark_rect(color="gray"),
        grid.mark_text(dy=10).encode(text=alt.Text("value:Q", format=".2f")),
        grid.mark_point(shape="arrow").encode(angle=alt.value(90)),
        grid.transform_filter("datum.row == 3 && datum.column == 0").mark_point(size=400),
    )


chosen = st.sidebar.slider("Discount", 0.0, 1.0, 0.9)
for exponent in range(1, 4):
    st.altair_chart(grid_chart(chosen**exponent))
