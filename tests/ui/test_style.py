"""The forms of selector in style.css that make every chart slow. Its first comment says why."""

import re

import pytest

from gridrl.ui.browser.components import asset

RARE_TAGS = {"button", "code", "input", "label", "p", "span"}


def split_outside_brackets(text, separator):
    parts = [""]
    depth = 0
    for character in text:
        if character in "([":
            depth += 1
        elif character in ")]":
            depth -= 1
        if character == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def selectors(css):
    """Each selector in full. A nested one follows those that it is nested in."""
    css = re.sub(r"/\*.*?\*/", "", css, flags=re.DOTALL)
    around = [[""]]
    for text, mark in re.findall(r"([^{};]*)([{};])", css):
        if mark == "{":
            own = split_outside_brackets(text, ",")
            around.append([f"{outer} {inner}" for outer in around[-1] for inner in own])
            yield from (" ".join(selector.split()) for selector in around[-1])
        elif mark == "}":
            around.pop()


def is_costly(selector):
    if ":has(" not in selector:
        return False
    *before, last = split_outside_brackets(selector, " ")
    if ":has(" in last or "." in last or last in RARE_TAGS:
        return False
    is_a_few_siblings = before[-1] == "~" and last == "div"
    return not is_a_few_siblings


def test_no_rule_restyles_the_whole_page_when_a_chart_changes():
    assert list(filter(is_costly, selectors(asset("style.css")))) == []


@pytest.mark.parametrize(
    "css",
    [
        ".block > :has(.chart:empty) ~ *, .other { opacity: 0; }",
        '.app:has(.question) [role="tablist"] { display: none; }',
        "@media screen { .app:has(.one, .two) { color: red; > div { display: none; } } }",
    ],
)
def test_a_costly_rule_is_found(css):
    assert any(map(is_costly, selectors(css)))
