"""The manual's notebook runs in a real kernel, and its saved outputs are today's."""

from tests import notebook


def shown(cells):
    """What each cell prints, and how many pictures it draws."""
    summary = []
    for cell in cells:
        outputs = cell.get("outputs", [])
        printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
        pictures = sum("image/png" in output.get("data", ()) for output in outputs)
        summary.append((printed, pictures))
    return summary


def test_the_notebook_finds_and_mends_two_bugs_as_saved():
    fresh = shown(notebook.executed().cells)
    assert fresh == shown(notebook.saved().cells)
    verdicts = [(text.split(".")[0], pictures) for text, pictures in fresh if "orrect." in text]
    assert verdicts == [("Not correct", 1), ("Correct", 0)] * 2
