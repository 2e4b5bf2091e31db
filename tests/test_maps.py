from contextlib import suppress
from random import Random

import pytest

import gridrl

LAKE = gridrl.World(
    ["S..H", ".H..", "...G"], {"G": {"reward": 1, "to": "end"}, "H": {"reward": 0, "to": "end"}}
)
LAKES = [
    "SFFH\nFHFF\nFFFG",
    "s..h\n.h..\n...g\n",
    "\ufeffExercise two, the pond\r\n\r\n  SFFH  \r\n  FHFF\r\n\r\n  FFFG\r\n\r\n",
    "Ponds!\nSFFH\nFHFF\nFFFG",
    "\tSFFH\n\tFHFF\n\tFFFG\t",
    "S F F H\nF H F F\nF F F G",
    "Our lake, part 2\nS F F H\nF H F F\nF F F G",
    "```\nS,.,.,H,\n.,H,.,.,\n.,.,.,G,\n,,,,\n```",
    "S,,,0\n,0,,\n,,,1",
    "Pond,,,\n,,,\nS,.,.,H\n.,H,.,.\n.,.,.,G",
    "\tS\t_\t_\tH\t\n\t_\tH\t_\t_\n\t_\t_\t_\t+1",
    "S\t\t\tH\n\tH\t\t\n\t\t\tG\n",
    'lake = [\n  "SFFH",\n  "FHFF",  # a comment\n  "FFFG",\n]',
    "The pond\n\n    [['S', '', '', 0],\n     [' ', 'H', '_', '.'], ['f', 'F', 'F', 1.0]]",
]


@pytest.mark.parametrize("text", LAKES)
def test_every_spelling_gives_the_same_world(text, tmp_path):
    (tmp_path / "map.txt").write_bytes(text.encode())
    assert gridrl.parse(text) == gridrl.load(tmp_path / "map.txt") == LAKE


@pytest.mark.parametrize(
    "text", ["S;X;-0,25", 'S,#,"-0,25"', "S # −0.25", "S\tx\t–0,25", "[['S', '#', -.25]]"]
)
def test_numbers_as_people_write_them(text):
    world = gridrl.parse(text)
    assert world.map[0][:2] == "S#" and world.cells[world.map[0][2]] == (-0.25, "end")


def test_an_empty_row_of_a_spreadsheet_is_floor():
    assert gridrl.parse("\t\nS\tG").map == gridrl.parse(";\nS;G").map == ("..", "SG")


def test_pits_and_cliffs():
    assert dict(gridrl.parse("SPC").cells) == {"C": (-100, "start"), "P": (-1, "end")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no map"),
        ("S..\n.*G", r"Row 2, column 2.*Write # for a wall, or H"),
        ("0 1\n0 0", "numbers alone"),
        ("S...\n....\n..G", "Row 3 has 3 cells where 4"),
        ("SFDF\nFFFF\nFFFG", "Row 1, column 3"),
        ("SFD\n\nFFFF\n\nFFFG", "Row 1, column 3"),
        ("Pond\nSFFG", "If row 1 is a title"),
        ("Sooo\n....\n...G", "Row 1, column 2"),
        ("start,.,.\n.,.,G", "Row 1, column 1"),
        (",,goal\nS,,", "Row 1, column 3"),
        ("Q\nS\nG", "Row 1, column 1"),
        ("S..10", "one number or several"),
        ("S;1,000", "thousands comma"),
        ("S,1e9", "too large"),
        ("S,nan", "Row 1, column 2"),
        ("#####\n#S G#\n#####", "Row 2, column 3.*Write . for floor"),
        ("['S  G', ' ## ']", "Write . for floor"),
        ("\t\tG\n\tS\t", "indentation or a column"),
        ("[print('S')]", "name or a formula"),
        ("['S.', \n'.G'", "of the list"),
        ("..C", "Add an S"),
        ("S" * 65, "64×64"),
        ("S\n" * 400_000, "64×64"),
        ("." * 1_000_001, "1 MB"),
        ('{"map": ["S"], "map": ["."]}', "given twice"),
        ('{"map": ["S"],}', "Line 1, column"),
        ('{"map": ["S"], "gamma": NaN}', "gamma is nan"),
        ('{"version": 2, "map": ["S"]}', "version 2"),
        ('{"map":' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:24],
)
def test_a_refusal_names_the_cause(text, message):
    with pytest.raises(gridrl.GridRLError, match=message):
        gridrl.parse(text)


def test_files_that_cannot_be_read(tmp_path):
    with pytest.raises(gridrl.GridRLError, match="Cannot read"):
        gridrl.load(tmp_path / "missing.txt")
    (tmp_path / "wide.txt").write_text("S.G", encoding="utf-16")
    with pytest.raises(gridrl.GridRLError, match="UTF-8"):
        gridrl.load(tmp_path / "wide.txt")


def test_any_text_gives_a_world_or_a_clear_error():
    draw, worlds = Random(0), 0
    pieces = [
        *"SFGHPCX#._ ,;\t\n\r[](){}'\":-+=019e\x00\ud800é−",
        "null",
        "true",
        "[]",
        "{}",
        "1e999",
    ]
    samples = [*LAKES, gridrl.preset("teleport").to_json(), gridrl.preset("casino").to_json(), ""]
    for _ in range(12_000):
        text = list(draw.choice(samples))
        for _ in range(draw.randint(1, 5)):
            at = draw.randint(0, len(text))
            text[at : at + draw.randint(0, 3)] = draw.choices(pieces, k=draw.randint(0, 2))
        with suppress(gridrl.GridRLError):
            worlds += isinstance(gridrl.parse("".join(text)), gridrl.World)
    assert 200 < worlds < 12_000
