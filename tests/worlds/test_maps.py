from contextlib import suppress
from random import Random

import pytest

import gridrl
from gridrl.worlds.grid.cells import Cell

LAKE = gridrl.World(
    ["S..H", ".H..", "...G"], {"G": {"reward": 1, "to": "end"}, "H": {"reward": 0, "to": "end"}}
)
LAKES = [
    "SFFH\nFHFF\nFFFG",
    "s..h\n.h..\n...g\n",
    "\ufeffExercise two, the pond\r\n\r\n  SFFH  \r\n  FHFF\r\n\r\n  FFFG\r\n\r\n",
    "Pond\n\nSFFH\nFHFF\nFFFG",
    "\tSFFH\n\tFHFF\n\tFFFG\t",
    "S F F H\nF H F F\nF F F G",
    "Lake, part 2\n\nS F F H\nF H F F\nF F F G",
    "```\nS,.,.,H,\n.,H,.,.,\n.,.,.,G,\n,,,,\n```",
    "sep=;\r\nS;;;H\r\n;H;;\r\n;;;G",
    "S,,,0\n,H,,\n,,,1",
    "\n\x1b[41mS\x1b[0mFFH\nFHFF\nFFFG\n",
    "['SFFH' 'FHFF' 'FFFG']",
    "[[b'S' b'F' b'F' b'H']\n [b'F' b'H' b'F' b'F']\n [b'F' b'F' b'F' b'G']]",
    "{{'S','F','F','H'},\n {'F','H','F','F'},\n {'F','F','F','G'}};",
    "| S | . | . | H |\n|:-:|---|---|---|\n| . | H | . | . |\n| . | . | . | G |",
    "3 4\nSFFH\nFHFF\nFFFG",
    f"```json\n{LAKE.to_json()}```\n",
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
    "text",
    [
        "S;X;-0,25",
        'S,#,"-0,25"',
        "S # −0.25",
        "S\tx\t–0,25",
        "[['S', '#', -.25]]",
        "S # -1/4",
        "S,#,—25%",
    ],
)
def test_numbers_as_people_write_them(text):
    world = gridrl.parse(text)
    assert world.map[0][:2] == "S#" and world.cells[world.map[0][2]] == Cell(-0.25, "end")


@pytest.mark.parametrize(
    ("text", "legend", "rows"),
    [
        ("0 1\n0 0", {0: "floor", 1: "wall"}, ".# .."),
        ("0010\n1000", {"0": "floor", "1": "wall"}, "..#. #..."),
        ("{{0, 0, 1},\n {2, 0, 0}}", {0: "floor", 1: "wall", 2: "start"}, "..# S.."),
        ("[['S', 0, 0], [0.0, 1, 'G']]", {0: "floor", 1: "wall"}, "S.. .#G"),
        ("S,0,G", {0: "floor"}, "S.G"),
        ("-0.1,-0.1,1\nS,,-0.1", {-0.1: "floor", "": "wall"}, "..G S#."),
        ("S,.,0\n0,.,G", {0: "terminal"}, "S.H H.G"),
        ("WWW\nS.G", {"W": "wall"}, "### S.G"),
        ("WWW\n\nS.G", {"W": "wall"}, "### S.G"),
        ("lava,.,.\n\nS,.,G", {"lava": -1}, "P.. S.G"),
        ("%%%%\n%S %\n% G%", {"%": "wall", " ": "floor"}, "#### #S.# #.G#"),
        (" #G\nS# ", {" ": "floor"}, ".#G S#."),
        ("S#G\n   ", {" ": "floor"}, "S#G ..."),
        ("#####\n# S #\n# . #", {" ": "floor"}, "##### #.S.# #...#"),
        ("\n    ####\n    #S G\n     ###\n    ", {" ": "floor"}, "#### #S.G .###"),
        ("S  G", {" ": "floor"}, "S..G"),
        ("S,,G\n,,", {"": "floor"}, "S.G ..."),
        ("S;;\n;G;", {"": "floor"}, "S.. .G."),
        ("\t\nS\tG", {"": "floor"}, ".. SG"),
    ],
)
def test_what_could_mean_two_things_is_asked(text, legend, rows, tmp_path):
    with pytest.raises(gridrl.GridRLError, match="legend=") as refusal:
        gridrl.parse(text)
    assert refusal.value.symbols == list(map(str, legend))
    (tmp_path / "map.txt").write_text(text)
    assert gridrl.load(tmp_path / "map.txt", legend=legend).map == tuple(rows.split())


def test_a_legend_may_change_a_known_letter():
    assert gridrl.parse("P_.", legend={"P": "start", ".": "goal"}) == gridrl.parse("S.G")


def test_a_repeated_reward_beside_written_floor_is_an_ending():
    assert gridrl.parse("[['S', ' ', 1], [-1, -1, -1]]").map == ("S.G", "PPP")


@pytest.mark.parametrize(
    "legend", ["wall", {"*": "lava"}, {"*": "terminal"}, {"*": float("nan")}, {1: 2, "1.0": 3}]
)
def test_a_bad_legend_is_refused(legend):
    with pytest.raises(gridrl.GridRLError, match=r"legend (is|gives)|In the legend"):
        gridrl.parse("S*G", legend=legend)


def test_a_reward_of_two_digits_beside_an_empty_cell_is_one_cell():
    world = gridrl.parse("S,.\n,10")
    assert world.map[1][0] == "." and world.cells[world.map[1][1]] == Cell(10, "end")


def test_pits_and_cliffs():
    assert dict(gridrl.parse("SPC").cells) == {"C": Cell(-100, "start"), "P": Cell(-1, "end")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no map"),
        ("S..\n.*G", r"Row 2, column 2.*Write # for a wall, or H"),
        ("0 1\n0 0", "numbers alone"),
        ("S...\n....\n..G", "Row 3 has 3 cells where 4"),
        ("SFDF\nFFFF\nFFFG", "Row 1, column 3"),
        ("SFD\n\nFFFF\n\nFFFG", "Row 1 has 3 cells"),
        ("SFFF  <- we begin here\nFFFF\nFFFG", "Row 1 has 22 cells"),
        ("SFFF  <- we begin here\n\nFFFF\nFFFG", "Row 1 has 22 cells"),
        ("Ponds!\nSFFH\nFFFG", "put a blank line under it"),
        (",0,1\n0,S,.\n1,.,G", "label"),
        ("0,1,2\nS,.,G", "label"),
        ("2 . G\n1 S .", "label"),
        ("[['S',, 'G']]", "stray"),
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
        ("\t\tG\n\tS\t", "floor or a margin"),
        ("[print('S')]", "name or formula"),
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
    with pytest.raises(gridrl.GridRLError, match="CSV UTF-8"):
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
