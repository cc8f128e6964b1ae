"""Running `gofish-sim` from tests."""

import json
import os
import subprocess
import sys

from typer.testing import CliRunner

from gofish_sim.cli.app import app

GOFISH = [sys.executable, "-m", "gofish_sim"]


def invoke(*arguments, input=None):
    """Run a command in this process, which is quick. The result has exit_code, stdout and stderr."""
    return CliRunner().invoke(app, [str(each) for each in arguments], input=input, catch_exceptions=False)


def invoke_json(*arguments):
    result = invoke(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def spawn(*arguments, env=None, input=None, timeout=300):
    """Run a command in a process of its own, which costs a second. The result has returncode, stdout and stderr."""
    command = [*GOFISH, *map(str, arguments)]
    environment = os.environ | (env or {})
    return subprocess.run(command, env=environment, input=input, capture_output=True, text=True, timeout=timeout)


def spawn_json(*arguments, env=None):
    result = spawn(*arguments, "--json", env=env)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def imported_by(*arguments):
    result = spawn(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.returncode == 0, result.stderr
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
