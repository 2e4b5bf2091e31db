import os
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from streamlit import config
from streamlit.web import bootstrap

from gridrl import command


@pytest.fixture
def started(monkeypatch):
    """The apps that Streamlit was told to serve, each with its options."""
    started = []
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr(config, "_main_script_path", None)
    monkeypatch.setattr(bootstrap, "load_config_options", lambda flag_options: None)
    monkeypatch.setattr(
        "streamlit.web.cli._main_run",
        lambda app, args, flag_options: started.append((app, flag_options)),
    )
    return started


def run(*flags):
    with patch("sys.argv", ["gridrl", *flags]), pytest.raises(SystemExit) as ending:
        command.main()
    return ending.value.code


@pytest.mark.parametrize(
    ("flags", "address"), [([], "localhost"), (["--server.address", "127.0.0.2"], "127.0.0.2")]
)
def test_it_listens_on_localhost_unless_told_otherwise(flags, address, started):
    run(*flags)
    [(app, options)] = started
    assert app.endswith("app.py") and options["server_address"] == address


def test_help_shows_its_own_usage(started, capsys):
    assert run("--help") == 0 and not started
    assert capsys.readouterr().out.startswith("usage: gridrl [--course FILE.toml]")


def test_a_course_reaches_the_app_by_its_absolute_path(started, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    course = Path(shutil.copy(Path(command.__file__).parent / "course/lessons.toml", tmp_path))
    run("--server.port", "8600", "--course", course.name)
    [(_, options)] = started
    assert os.environ["GRIDRL_COURSE"] == str(course.resolve()) and options["server_port"] == 8600


def test_a_missing_course_stops_the_command(started, tmp_path, capsys):
    assert run("--course", str(tmp_path / "mine.toml")) == 2 and not started
    assert "no course file at" in capsys.readouterr().err
