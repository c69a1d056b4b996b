"""Running commands as a user who has activated the environment would."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests import warm
from tests.support import ROOT


def activated():
    return os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def shell(script, folder=None, *, fresh=False):
    """All that `script` printed. Each of its commands must succeed. Unless `fresh`, `referee` is forked."""
    env = activated() if fresh else warm.on_path(activated())
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(["sh", "-ec", script], cwd=folder, env=env, process_group=0, **options) as process:
        try:
            output, _ = process.communicate(timeout=900)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == 0, output
    return output


def blocks(page, language):
    """The fenced blocks of a page of the manual."""
    return re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / "docs" / page).read_text(), re.M | re.S)


def rows(output, bot):
    """The cells of a bot's row in each results table: games, wins, draws, losses, mean place, forfeits."""
    return [row.split() for row in re.findall(rf"^{bot} +(\d+ +\d+ +\d+ +\d+ +[\d.]+ +\S.*)$", output, re.M)]
