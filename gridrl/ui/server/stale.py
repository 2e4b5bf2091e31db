"""Styles that hide what is left of the last page while a job runs.

Streamlit marks those elements as stale, but removes them only when the rerun ends.
"""

# Before the job's first picture. The delay spares a short job a blink.
HIDE_OLD_RESULT = """
[class*="st-key-offer-"]:has([data-stale="true"]) * { visibility: hidden; }
[data-stale="true"] [data-testid="stVegaLiteChart"],
.st-key-headline [data-stale="true"] { visibility: hidden; transition: visibility 0s 0.7s; }
"""
# Once the whole page has been drawn, nothing that is stale belongs to it.
HIDE_LEFTOVERS = '[data-stale="true"] { display: none; }'

_HOLDER = ".st-key-progress > :nth-child(3)"  # the element that holds the style


def html_of(style: str) -> str:
    """The style lapses when the next rerun begins, which makes the style's holder stale too."""
    while_waiting = f'[data-testid="stMain"]:has({_HOLDER}[data-stale="false"])'
    return f"<style>{_HOLDER} {{ display: none; }} {while_waiting} {{ {style} }}</style>"
