"""Multiple choice, with the lecturer's own options."""

from gridrl.course.asks import ANY, Quantity, ask
from gridrl.course.source import Source


@ask("A choice among your own options", "choices", ANY, "choices", "correct")
def choice(of: Source) -> Quantity:
    options = {str(place): text for place, text in enumerate(of.question.choices, 1)}
    right = set(map(str, of.question.correct))
    return Quantity("The right choice", lambda: right, options)
