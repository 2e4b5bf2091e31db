"""`gridrl --with mine.py`."""

from functools import partial
from unittest.mock import patch

import pytest

import gridrl
from gridrl import GridRLError, command
from gridrl.algorithms import LEARNERS
from gridrl.experiments.own_learners import DECLARED_IN, FILES, OwnFile, add_learners
from gridrl.settings import links
from gridrl.settings.learners import Chosen, learner_parameters
from gridrl.ui import snippets
from gridrl.ui.panels.learning.runs import RunRequest
from gridrl.ui.server.cache import remembered
from gridrl.ui.server.tasks import Order
from gridrl.ui.server.worker import Worker
from tests.ui.apps import opened, settings_for, text_of

AIMA = gridrl.preset("aima")
UPDATE = "agent.update(s, a, r + agent.gamma * best(agent.Q[s_next]))"
MINE = f"""\
import gridrl
from gridrl.algorithms.td import sarsa

@gridrl.learner("Mine")
def mine(agent):
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            {UPDATE}

def best(q):
    return max(q)

print("loaded")
"""
COURSE = """
[one]
title = "One"
chapter = "Sheet"
homework = true
page = "td"
training = { algorithm = "mine", episodes = 5 }
question = { text = "Why?", ask = "text" }
"""


def forget_own_learners():
    for name in DECLARED_IN:
        del LEARNERS[name]
    DECLARED_IN.clear()
    FILES.clear()
    learner_parameters.cache_clear()
    remembered.clear()


@pytest.fixture
def path(tmp_path):
    yield tmp_path / "mine.py"
    forget_own_learners()


def load(path, source=MINE):
    path.write_text(source, encoding="utf-8")
    add_learners(OwnFile.read(path))


def run_command(*arguments):
    with (
        patch("sys.argv", ["gridrl", *map(str, arguments)]),
        patch("os.environ", {}),
        patch.object(command, "_start_app"),
    ):
        try:
            command.main()
        except SystemExit as ending:
            return ending.code
    return 0


def with_mine(page="td", **view):
    settings = settings_for(page, **view)
    if page == "td":
        settings.learners.td = Chosen.of("mine", episodes=20)
    else:
        settings.learners.entries = [Chosen.of("sarsa"), Chosen.of("mine")]
    return settings


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("def best(q):", "def best(q)", "mine.py, line 10: SyntaxError"),
        ('print("loaded")', "best([])", "mine.py, line 11: ValueError"),
        ('print("loaded")', "raise SystemExit", "mine.py, line 13: SystemExit"),
        ('"Mine"', '"Mine", family="x"', "mine.py, line 4: family is 'x'"),
        ("def mine", "def q_learning", "line 4: There is already a learner 'q_learning'"),
        ('"Mine"', '"SARSA"', "line 4: sarsa already has the title 'SARSA'"),
        ('learner("Mine")', "learner", "line 4: A learner needs a title"),
    ],
)
def test_a_mistake_in_the_file_stops_the_command_with_its_line(old, new, complaint, path, capsys):
    before = dict(LEARNERS)
    path.write_text(MINE.replace(old, new))
    assert run_command("--with", path) == 2
    assert complaint in capsys.readouterr().err and before == LEARNERS


def test_a_missing_file_stops_the_command(path, capsys):
    assert run_command("--with", path) == 2
    assert "mine.py cannot be read" in capsys.readouterr().err


def test_a_course_may_name_the_learner(path, capsys):
    path.write_text(MINE)
    course = path.with_name("course.toml")
    course.write_text(COURSE)
    assert run_command("--course", course) == 2
    assert "no algorithm 'mine'" in capsys.readouterr().err
    assert run_command("--course", course, "--with", path) == 0
    forget_own_learners()
    capsys.readouterr()
    assert run_command("key", course, "ann", "--with", path) == 0
    assert capsys.readouterr().out.startswith("student,question,answer")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("max(q)", "q[9]", "mine.py, line 11: IndexError"),
        ("return max(q)", "raise SystemExit", "mine.py, line 11: SystemExit"),
        (UPDATE, "return", "line 4: mine returned before its episodes were over"),
    ],
)
def test_a_mistake_in_a_learner_is_told_with_its_line(old, new, complaint, path):
    load(path, MINE.replace(old, new))
    with pytest.raises(GridRLError, match=complaint):
        gridrl.train(AIMA, "mine")


def test_a_worker_runs_the_servers_version_and_outlives_its_exceptions(path):
    load(path, MINE.replace("max(q)", "max(q) if max(q) < 5 else input()"))
    path.write_text("edited")
    worker = Worker()
    process = worker._process

    def trained(**settings):
        task = partial(gridrl.train, AIMA, "mine", episodes=20, **settings)
        return worker.perform(task, lambda progress: Order.GO_ON)

    try:
        with pytest.raises(GridRLError, match="line 11: EOFError"):
            trained(initial_value=9)
        assert trained().start_value == gridrl.train(AIMA, "q_learning", episodes=20).start_value
        assert worker._process is process
    finally:
        process.kill()


def test_after_an_edit_the_page_says_so_and_shows_the_source_that_runs(path):
    load(path)
    app = opened("td", with_mine(tab="algorithm"))
    assert not app.warning
    path.write_text("\n\n" + MINE.replace("max(q)", "min(q)"))
    app.run()
    assert "Restart gridrl" in text_of(app)
    assert app.code[0].value.startswith("def mine") and "max(q)" in app.code[0].value


def test_one_update_says_why_it_cannot_show_direct_writes(path):
    load(path, MINE.replace(UPDATE, "agent.Q[s][a] += r"))
    assert "writes to its table itself" in text_of(opened("td", with_mine(tab="update")))


@pytest.mark.parametrize("page", ["td", "compare"])
def test_a_link_names_the_learner_that_the_server_lacks(page, path):
    load(path)
    query = links.to_query(with_mine(page))
    forget_own_learners()
    with pytest.raises(GridRLError, match=r"no algorithm 'mine'.*--with"):
        links.from_query(query)


def test_a_snippet_runs_beside_the_file_with_no_app(path, monkeypatch):
    load(path)
    request = RunRequest(AIMA, "mine", Chosen.of("mine", episodes=5).settings, budget=1000)
    entries = snippets.entries([{"algorithm": "mine"}, {"algorithm": "sarsa"}])
    code = request.snippet(entries, "gridrl.compare(world, entries, seeds=1, episodes=2)")
    forget_own_learners()
    monkeypatch.chdir(path.parent)
    exec(code, {})


def test_a_users_setting_is_not_kept_for_our_learners_and_is_named_once_it_is_gone(path):
    declared = '"Mine", parameters=(ALPHA, EPSILON, Number("worry", "Worry", 0.5, low=0, high=1))'
    source = MINE.replace('"Mine"', declared).replace("mine(agent)", "mine(agent, worry)")
    imports = "from gridrl.declaring import ALPHA, EPSILON\nfrom gridrl.parameters import Number\n"
    load(path, imports + source)
    chosen = Chosen.of("mine", worry=0.9)
    saved = chosen.to_dict()
    chosen.switch("sarsa")
    assert "worry" not in chosen.to_dict()

    forget_own_learners()
    with pytest.raises(GridRLError, match="takes 'wory', which is not among"):
        load(path, imports + source.replace("agent, worry", "agent, wory"))
    load(path)
    with pytest.raises(GridRLError, match=r"mine, as mine.py now declares it.*'worry'"):
        Chosen.read(saved)
