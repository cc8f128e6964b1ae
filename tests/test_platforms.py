"""What differs on Windows and under Jupyter."""

import os
import sys
from pathlib import Path

from commands import invoke, spawn

from gofish_sim.reports.spreadsheet import to_csv
from gofish_sim.shell import command_line
from gofish_sim.storage.files import write_file


def test_commands_are_quoted_for_the_shell_in_use(monkeypatch):
    words = "run", "my bot.py", "a&b.py", "memory:span=2"
    assert command_line(*words) == "gofish-sim run 'my bot.py' 'a&b.py' memory:span=2"
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line(*words) == 'gofish-sim run "my bot.py" a^&b.py memory:span=2'


def test_windows_waits_for_a_reader_before_replacing_a_file(monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], os.replace

    def busy(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(os, "replace", busy)
    write_file(Path("shard"), "new")
    assert Path("shard").read_text() == "new"


def test_a_spreadsheet_with_accents_is_marked_for_excel():
    assert to_csv([{"name": "Zoë"}]).encode() == b"\xef\xbb\xbfname\nZo\xc3\xab\n"
    assert to_csv([{"name": "Zoe"}]) == "name\nZoe\n"


def test_a_notebooks_backend_does_not_stop_the_report():
    env = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    assert spawn("run", "random", "--games", 5, "--out", "out", env=env).returncode == 0
    assert Path("out/report.html").exists()


def test_help_shows_no_type_beside_a_flag():
    assert "bool" not in (invoke("--help").stdout + invoke("run", "--help").stdout).lower()
