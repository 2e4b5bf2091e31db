"""Asking what only the author knows the answer to."""

from gridrl.course.asks import ANY, ask
from gridrl.course.forms.choices import OwnChoices
from gridrl.course.forms.numbers import OwnNumber
from gridrl.course.forms.text import OwnWords
from gridrl.course.quantity import Quantity
from gridrl.course.source import Source


@ask("A choice among your own options", OwnChoices, ANY, "choices", "correct")
def choice(of: Source) -> Quantity:
    options = {str(place): text for place, text in enumerate(of.question.choices, 1)}
    right = set(map(str, of.question.correct))
    return Quantity("The right choice", lambda: right, options)


@ask("A number of your own", OwnNumber, ANY, "answer")
def number(of: Source) -> Quantity:
    return Quantity("The answer", lambda: of.question.answer)


@ask("Words, which you mark", OwnWords, ANY)
def text(of: Source) -> Quantity:
    return Quantity("The answer", lambda: None)
