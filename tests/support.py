"""Running the real `referee` command."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
REFEREE = [sys.executable, "-P", "-m", "referee"]


def referee(*arguments, status=0, stdin="", timeout=180, **options):
    """Run a command to its end. It must exit with `status`, and without a traceback of its own."""
    done = subprocess.run(
        [*REFEREE, *map(str, arguments)], input=stdin, capture_output=True, text=True, timeout=timeout, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "\nTraceback" not in f"\n{done.stderr}"
    assert "internal error" not in done.stderr
    return done


def refusal(*arguments, **options):
    """The one line with which a command is refused."""
    done = referee(*arguments, status=2, **options)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    return line


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def match(*arguments, **options):
    """The games of `referee match --json`."""
    return json_lines(referee("match", *arguments, "--json", **options).stdout)


def need(tool):
    """The path of a system tool. The test is skipped without it."""
    return shutil.which(tool) or pytest.skip(f"{tool} is not installed")


def wait_for(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value
