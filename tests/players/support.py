import shlex
import sys
from pathlib import Path

import pytest

FAULTY = Path(__file__).parent / "faulty_bot.py"

on_both = pytest.mark.parametrize("zeromq", [False, True], ids=["pipes", "zeromq"])


def faulty(habit, zeromq=False, name=None):
    """A BOT argument for a bot with this habit, named after it. On pipes, `-E` makes it the referee's own child."""
    flags = [] if zeromq else ["-S"] if habit == "plain" else ["-ES"]
    words = [sys.executable, *flags, str(FAULTY), habit, *["{endpoint}"] * zeromq]
    return f"{name or habit}={shlex.join(words)}"


PLAIN = faulty("plain")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
