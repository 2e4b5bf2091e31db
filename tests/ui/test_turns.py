"""Nobody waits for a turn while holding what a visitor with a turn needs."""

import threading
from types import SimpleNamespace

from gridrl.settings.exercises import Question
from gridrl.ui.course.source import AppSource
from gridrl.ui.panels.learning.runs import RunRequest
from gridrl.ui.server import turns
from tests.ui.apps import settings_for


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
            line.take(late, wait, False)
        return SimpleNamespace(run=lambda: run)

    def visit():
        served.append(AppSource(question, settings).run)
        line.give_up(threading.current_thread())

    monkeypatch.setattr(RunRequest, "trained", trained)
    late, *early = visitors = [threading.Thread(target=visit) for _ in range(turns.AT_ONCE + 1)]
    for visitor in early:
        line.take(visitor, wait, False)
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
