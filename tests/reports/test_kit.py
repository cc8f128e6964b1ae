"""Formatting that every report shares."""

from pathlib import Path

import pytest

from gofish_sim.reports.blocks import Command, TextTable
from gofish_sim.reports.paths import publishable
from gofish_sim.reports.spreadsheet import to_csv
from gofish_sim.reports.terminal import as_text
from gofish_sim.reports.text import decimals_for, display_names, interval, listed, number, percent, printable, shortened


@pytest.mark.parametrize(
    ("rate", "text"), [(0, "0.0%"), (1e-6, "<0.1%"), (0.5134, "51.3%"), (0.99999, ">99.9%"), (1, "100.0%"), (None, "-")]
)
def test_only_none_and_all_are_shown_as_0_and_100_percent(rate, text):
    assert percent(rate) == text


def test_numbers_and_intervals():
    assert (number(-0.001, 1), number(12345.6)) == ("0.0", "12,346")
    assert interval([-0.012, 0.034], scale=100, signed=True) == "-1.2 to +3.4"
    assert [decimals_for([[0.5, 0.5 + width], None], 100) for width in (0.3, 0.02, 0.002, 1e-9)] == [1, 1, 2, 4]


def test_lists_of_names():
    assert [listed(list(names), 3) for names in ("a", "ab", "abc", "abcd")] == [
        "a",
        "a and b",
        "a, b and c",
        "a, b and 2 others",
    ]


def test_characters_that_steer_a_terminal_or_break_xml_are_spelled_out():
    assert printable("\u00e9\x1b\u202e\uffff\udc80\n", keep="\n") == "\u00e9" + r"\x1b\u202e\uffff\udc80" + "\n"


def test_shortened_labels_stay_distinct():
    labels = shortened([f"submissions/{name}/gofish/my_strategy.py" for name in ("a", "b")], 24)
    assert len(set(labels)) == 2 and max(map(len, labels)) == 24


def test_csv_defuses_formulas_and_leaves_numbers_alone():
    records = [{"=a": "-1+2", "b": -1.5}, {"=a": " @x", "c": 'say "a,b"', "b": None}]
    assert to_csv(records) == '\'=a,b,c\n\'-1+2,-1.5,\n\' @x,,"say ""a,b"""\n'


def test_a_wide_table_goes_on_below_and_cuts_no_number():
    numbers = [f"{1_000_000 + n:,}" for n in range(20)]
    text = as_text([TextTable("", ["Name", *"abcdefghijklmnopqrst"], [["x" * 100, *numbers]])])
    assert max(map(len, text.splitlines())) <= 80 and all(each in text for each in numbers)


def test_a_command_is_never_broken():
    command = "gofish-sim run " + "memory " * 30 + "[red]x.py"
    assert as_text([Command("Run:", command)]) == f"Run:\n  {command}"


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["/home/t/class/ann.py", "class/bo.py::two:k=1/2", "memory"], ["ann.py", "bo.py::two:k=1/2", "memory"]),
        (["x/a/bot.py", "x/b/bot.py", "x/b/bot.py#2"], ["a/bot.py", "b/bot.py", "b/bot.py#2"]),
        ([r"C:\class\ann.py", "a/b"], ["ann.py", "a/b"]),
        (["ann.py", "class/ann.py"], ["ann.py", "class/ann.py"]),
    ],
)
def test_display_names_keep_only_the_folders_that_tell_files_apart(labels, names):
    assert display_names(labels) == names


@pytest.mark.parametrize("pattern", ["{}_" + "x" * 40, "x" * 20 + "_{}_" + "y" * 40, "x" * 40 + "_{}_" + "y" * 40])
def test_a_long_name_keeps_the_part_that_differs(pattern):
    people = ["ann", "anna", "bo"]
    names = display_names([f"class/{pattern.format(each)}.py" for each in people])
    assert all(f"{person}_" in name and len(name) <= 32 for person, name in zip(people, names, strict=True))


@pytest.mark.parametrize(
    ("text", "published"),
    [
        ("run /work/class/a.py x=/work/b.py --out /work/out", "run class/a.py x=b.py --out out"),
        ("run /else/a/bot.py /else/b/bot.py:k=1 /else/b/bot.py", "run a/bot.py b/bot.py:k=1 b/bot.py"),
        ("run '/my docs/a b.py' 'x=/my docs/c.py' y=/else/d.py 'e f.py'", "run 'a b.py' 'x=c.py' y=d.py 'e f.py'"),
        ("Oops\n  /my docs/a.py, line 3:\n    x = a / b /c", "Oops\n  a.py, line 3:\n    x = a / b /c"),
        (r"No such file: 'C:\\Users\\t\\w.txt'", "No such file: 'w.txt'"),
        ("https://example.org/a/b, 1/2, </b> and class/a.py", "https://example.org/a/b, 1/2, </b> and class/a.py"),
    ],
)
def test_a_page_keeps_no_absolute_path(text, published):
    command, table = publishable([Command("", text), TextTable("", ["a"], [[text]])], Path("/work/out"))
    assert command.text == table.rows[0][0] == published
