import pytest

from gridrl.course.course_file import read_course


@pytest.fixture
def course(tmp_path):
    """Reads the text of a course file."""

    def read(text):
        (tmp_path / "course.toml").write_text(text, encoding="utf-8")
        return read_course(tmp_path / "course.toml")

    return read
