"""What `gridrl --check` finds in a course file."""

import json
from pathlib import Path

import pytest

from gridrl import command
from gridrl.course.course_file import LESSONS, read_course
from gridrl.course.idle_keys import idle_keys
from gridrl.course.versions import MOST_VERSIONS, count_versions, versions_to_try

ROOT = Path(__file__).parents[2]
HEADING = '[one]\ntitle = "One"\n'
SHEET = 'chapter = "S"\nhomework = true\n'
CAR = 'page = "planning"\npreset = "racing-car"\n'
AIMA = 'page = "planning"\npreset = "aima"\n'
TD = 'page = "td"\npreset = "racing-car"\n'
Q_LEARNING = 'training = { algorithm = "q_learning", alpha = 0.5 }\n'
STEPS = 'experience = "state,action,reward,next state\\ncool,fast,2,warm\\nwarm,slow,1,cool"\n'
VALUE = 'question = { ask = "value" }\n'


@pytest.fixture
def written(tmp_path):
    def write(keys):
        (tmp_path / "course.toml").write_text(HEADING + keys, encoding="utf-8")
        return tmp_path / "course.toml"

    return write


@pytest.fixture
def check(monkeypatch, capsys):
    """Gives the exit status, what is printed, and the faults."""

    def run(path):
        monkeypatch.setenv("GRIDRL_COURSE", str(path))
        monkeypatch.setattr("sys.argv", ["gridrl", "--check"])
        with pytest.raises(SystemExit) as ending:
            command.main()
        printed = capsys.readouterr()
        faults = [line for line in printed.err.splitlines() if line.startswith("Lesson")]
        return ending.value.code, printed.out, faults

    return run


def test_the_example_sheet_has_no_fault(check):
    status, out, faults = check(ROOT / "docs/homework.toml")
    assert (status, faults) == (0, [])
    assert "Tried 27 versions: 27 different answers." in out


def test_the_released_example_has_an_infinite_answer_and_a_mistake_that_passes(check):
    status, _, [discounting, pub] = check(ROOT / "tests/data/homework_v1.toml")
    assert status == 1
    assert pub.startswith("Lesson 'pub': The answer is infinite.")
    assert "3 of 9 versions, such as rewards.Class 3, pub = 2" in pub
    assert "reward outside the probability is marked right" in discounting


def test_our_lessons_have_no_idle_key():
    assert not any(idle_keys(lesson, LESSONS) for lesson in LESSONS.values())


def test_a_sample_holds_every_value_and_is_the_same_each_time(written):
    gammas = [n / 101 for n in range(1, 101)]
    lists = f"vary = {{ gamma = {gammas}, noise = [0, 0.1, 0.2] }}\n"
    keys = SHEET + AIMA + lists + 'question = { ask = "value", variants = true }'
    lesson = read_course(written(keys))["one"]
    sample = versions_to_try(lesson)
    assert count_versions(lesson) == 3000 and len(sample) == MOST_VERSIONS
    assert {picks["gamma"] for picks in sample} == set(gammas)
    assert {picks["variant"] for picks in sample} == set(range(10))
    assert sample == versions_to_try(lesson)


def grid(rows, columns):
    lines = ["S" + "." * (columns - 1), *["." * columns] * (rows - 2), "." * (columns - 1) + "G"]
    cells = 'cells = { G = { reward = 10, to = "end" } }'
    return f'world = "w"\n[worlds.w]\ngamma = 0.9\nmap = {json.dumps(lines)}\n{cells}'


SHOWN = 'page = "planning"\nquestion = { ask = "cells", action = "up", show_values = true }\n'
FAULTS = [
    (CAR + 'rules = { gamma = 1 }\nquestion = { ask = "values" }', "is infinite"),
    (CAR + 'rules = { gamma = 1 }\nquestion = { ask = "policy" }', "cannot be compared"),
    (CAR + 'question = { ask = "value", sweep = 2, tolerance = 0.5 }', "is marked right"),
    (CAR + 'question = { ask = "values", sweep = 2, tolerance = 0.5 }', "is marked right"),
    (CAR + 'question = { ask = "q_table", sweep = 2, tolerance = 0.6 }', "is marked right"),
    (CAR + 'question = { ask = "values", sweep = 1, tolerance = 2 }', "table of zeros"),
    (AIMA + 'question = { ask = "probability", action = "up", tolerance = 0.1 }', "0 is marked"),
    (AIMA + 'question = { ask = "action", sweep = 1 }', "Every option is right"),
    (
        SHEET + CAR + 'view = { method = "evaluation" }\nvary = { policy = ["slow", "slwo"] }\n'
        'question = { ask = "value" }',
        "1 of 2 versions, such as policy = slwo",
    ),
    (SHOWN + grid(11, 11), "no room for numbers"),
    (SHOWN + grid(4, 26), "no room for numbers"),
    (
        'page = "planning"\npreset = "gambler"\n'
        'question = { ask = "action", cell = 10, show_values = true }',
        "no room for numbers",
    ),
]


@pytest.mark.parametrize(("keys", "words"), FAULTS)
def test_a_fault_names_its_lesson_and_fails_the_check(keys, words, written, check):
    status, _, [fault] = check(written(keys))
    assert status == 1 and fault.startswith("Lesson 'one'") and words in fault


SOUND = [
    (SHOWN + grid(8, 20), ""),
    (CAR + 'question = { ask = "policy" }', ""),
    (CAR + 'question = { ask = "q_table", sweep = 2 }', ""),  # one sweep too few is a convention
    (CAR + 'rules = { gamma = 1 }\nquestion = { ask = "values", sweep = 2 }', ""),
    (TD + Q_LEARNING + STEPS + 'question = { ask = "q", action = "fast" }', "is also the answer"),
    (
        SHEET + CAR + "vary = { gamma = [0.5, 0.9] }\n"
        'question = { text = "?", ask = "number", answer = 3 }',
        "its answer is fixed",
    ),
]


@pytest.mark.parametrize(("keys", "remark"), SOUND)
def test_a_sound_question_has_at_most_one_remark(keys, remark, written, check):
    status, out, faults = check(written(keys))
    assert (status, faults) == (0, [])
    assert out.count("Remark") == (1 if remark else 0) and remark in out


IDLE = [
    (CAR + 'question = { ask = "values", cell = "cool" }', "question.cell"),
    (TD + 'question = { ask = "value", sweep = 2 }', "question.sweep"),
    (TD + 'question = { ask = "value", entry = 1 }', "question.entry"),
    (CAR + 'question = { ask = "policy", tolerance = 0.1 }', "question.tolerance"),
    ('page = "planning"\npreset = "gambler"\nquestion = { variants = true }', "question.variants"),
    (CAR + VALUE + 'view = { policy = "slow" }', "view.policy"),
    (CAR + VALUE + 'view = { method = "evaluation", policy = "up" }', "view.policy"),
    (
        CAR + 'view = { method = "evaluation", policy = "fast" }\nquestion = { policy = "slow" }',
        "view.policy",
    ),
    (TD + VALUE + 'training = { algorithm = "td_prediction", policy = "up" }', "training.policy"),
    (CAR + VALUE + "view = { sweep = 2 }", "view.sweep"),
    (TD + VALUE + 'starting_table = "cool: 1"', "starting_table"),
    (SHEET + CAR + VALUE + 'vary = { policy = ["slow", "fast"] }', "vary.policy"),
    (SHEET + CAR + VALUE + 'attempt = "Try."', "attempt"),
    (SHEET + CAR + VALUE + 'look_for = "This."', "look_for"),
    (SHEET + CAR + VALUE + 'control = "gamma"', "control"),
    (SHEET + CAR + VALUE + 'views = { td = { tab = "update" } }', "views"),
    (SHEET + CAR + VALUE + Q_LEARNING, "training"),
    (SHEET + CAR + VALUE + 'entries = [{ algorithm = "sarsa" }]', "entries"),
    (SHEET + CAR + VALUE + STEPS, "experience"),
    (SHEET + CAR + 'painted = { cool = "slow" }\nquestion = { ask = "iterations" }', "painted"),
    (SHEET + TD + VALUE + 'training = { algorithm = "q_learning", n = 3 }', "training.n"),
    (SHEET + TD + VALUE + Q_LEARNING + STEPS + "vary = { episodes = [5, 9] }", "vary.episodes"),
]


@pytest.mark.parametrize(("keys", "key"), IDLE)
def test_a_key_with_no_effect_is_named(keys, key, written):
    course = read_course(written(keys))
    [message] = idle_keys(course["one"], course)
    assert message.startswith(f"Lesson 'one', key '{key}': It has no effect.")


LATER = '[two]\ntitle = "Two"\npage = "planning"\nlike = "one"\n'
PAINTED = 'painted = { cool = "slow", warm = "slow" }\n'
WORDS = 'question = { ask = "text", text = "Why?" }\n'
IN_USE = [
    CAR + 'view = { tab = "backup", cell = "warm" }\nquestion = { ask = "value", points = 2 }',
    SHEET + CAR + VALUE + 'view = { tab = "backup", method = "evaluation", policy = "slow" }',
    CAR + VALUE + 'attempt = "Try."\n' + Q_LEARNING,
    SHEET + CAR + PAINTED + VALUE + LATER + WORDS,  # the later lesson did not write the key
    SHEET + CAR + PAINTED + WORDS + LATER + VALUE,  # only the later lesson uses the key
]


@pytest.mark.parametrize("keys", IN_USE)
def test_a_key_that_has_an_effect_is_not_blamed(keys, written):
    course = read_course(written(keys))
    assert not any(idle_keys(lesson, course) for lesson in course.values())


def test_an_idle_key_fails_the_check_but_the_app_still_starts(written, check, monkeypatch, capsys):
    status, _, [fault] = check(written(CAR + VALUE + "view = { sweep = 2 }"))
    assert status == 1

    started = []
    monkeypatch.setattr("sys.argv", ["gridrl"])
    monkeypatch.setattr(command, "_start_app", started.append)
    command.main()
    assert started and fault in capsys.readouterr().err
