"""Running the real `referee` command."""

import json
import resource
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.warm import client

ROOT = Path(__file__).parents[1]
REFEREE = [sys.executable, "-P", "-m", "referee"]


def spawn(*arguments, fresh=False, limits=(), **options):
    """The `Popen` of a command. It is forked from a warm process, unless `fresh` or the options rule that out."""
    command = [*REFEREE, *map(str, arguments)]
    if not fresh and client.can_fork(command, options):
        return client.Forked(command, limits=limits, **options)
    if limits:
        options["preexec_fn"] = lambda: [resource.setrlimit(*limit) for limit in limits]
    return subprocess.Popen(command, **options)


def referee(*arguments, status=0, stdin="", timeout=180, **options):
    """Run a command to its end. It must exit with `status`, and without a traceback of its own."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with spawn(*arguments, text=True, **pipes, **options) as process:
        try:
            output = process.communicate(stdin, timeout)
        finally:
            process.kill()
    done = subprocess.CompletedProcess(process.args, process.returncode, *output)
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


def need_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("loopback has no IPv6 address")


def wait_for(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return value
