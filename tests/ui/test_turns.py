"""Nobody waits for a turn while holding what a visitor with a turn needs."""

import threading
from types import SimpleNamespace

import pytest

from gridrl.settings.exercises import Question
from gridrl.ui.course.source import AppSource
from gridrl.ui.panels.learning.runs import RunRequest
from gridrl.ui.server import cache, turns
from tests.ui.apps import opened, settings_for
from tests.ui.test_answer_box import answered


def test_visitors_who_open_one_answered_question_together_all_get_it(monkeypatch):
    """All turns are taken when a latecomer asks for the run. Then those with a turn ask too."""
    line, queued, over = turns.Turns(), threading.Event(), threading.Event()
    question, settings = Question(page="td"), settings_for("td")
    run, served = SimpleNamespace(complete=True), []

    def wait(ahead):
        queued.set()
        if over.is_set():
            raise SystemExit  # so that a failure leaves no thread behind

    def trained(request):
        if threading.current_thread() is late:
            line.take(late, wait)
        return SimpleNamespace(run=lambda: run)

    def visit():
        served.append(AppSource(question, settings).run)
        line.give_up(threading.current_thread())

    monkeypatch.setattr(RunRequest, "trained", trained)
    late, *early = visitors = [threading.Thread(target=visit) for _ in range(turns.AT_ONCE + 1)]
    for visitor in early:
        line.take(visitor, wait)
    late.start()
    assert queued.wait(30)
    for visitor in early:
        visitor.start()
    late.join(30)
    stuck = late.is_alive()
    over.set()
    for visitor in visitors:
        visitor.join()
    assert not stuck and served == [run] * len(visitors)


@pytest.mark.parametrize(("page", "scope"), [("planning", "iterate"), ("td", "td")])
def test_an_answer_waits_for_its_turn_before_it_locks_its_cache_key(page, scope, monkeypatch):
    remembered, take, locked, locked_at_turns = cache.remembered, turns.Turns.take, [], []

    def locking(key, work):
        locked.append(key)
        try:
            return remembered(key, work)
        finally:
            locked.pop()

    def taking(*arguments):
        locked_at_turns.append(list(locked))
        take(*arguments)

    app = opened(page)
    for module in ("server.cache", "panels.answer_box"):
        monkeypatch.setattr(f"gridrl.ui.{module}.remembered", locking)
    monkeypatch.setattr(turns.Turns, "take", taking)
    answered(app, scope, "1 2 3 0\n4 # 5 0\n6 7 8 9")
    assert locked_at_turns and not any(locked_at_turns)
