"""Real Python processes without the wait for imports: each is forked from a server that has made them already.

Such a process has its own pid, streams, folder and environment, and takes signals. It cannot show what a command
imports, how much memory it needs, who its parent is, or what /proc says of its command line.

A test's `referee` commands are started in this way, as is Dask. So are the bots, workers, janitors and rules programs
that the product starts on this interpreter, in such a process or in the test's own. A flag such as `-E` prevents that.
"""

import os
import shlex
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.warm import client

SERVER = Path(__file__).with_name("server.py")
STAND_IN = Path(__file__).with_name("stand_in.py")
DASK = ("referee.tournament.cluster", "dask.cli", "distributed.cli.dask_scheduler", "distributed.cli.dask_worker")


@contextmanager
def serving():
    """Start the servers, for this process and for the workers that it starts. Each imports when it is first asked."""
    with tempfile.TemporaryDirectory(prefix="warm-") as folder, ExitStack() as stack:
        os.environ[client.FOLDER] = folder
        for name in (*client.LOADED, client.BARE, client.CLUSTER):
            with socket.socket(socket.AF_UNIX) as listener:
                listener.bind(f"{folder}/{name}")
                listener.listen(128)
                flags = "-PS" if name == client.BARE else "-P"
                extras = DASK if name == client.CLUSTER else ()
                command, keep = [sys.executable, flags, SERVER, str(listener.fileno()), *extras], [listener.fileno()]
                stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, cwd="/", pass_fds=keep))
        script = Path(folder, "referee")
        script.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-S", str(STAND_IN)])} "$@"\n')
        script.chmod(0o755)
        yield


def on_path(env):
    """An environment in which a shell's `referee` is forked too."""
    return env | {"PATH": f"{env[client.FOLDER]}{os.pathsep}{env['PATH']}"}
