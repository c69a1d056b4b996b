"""Asking a server for a process. It imports only the standard library."""

import json
import os
import resource
import select
import signal
import socket
import subprocess
import sys
from itertools import cycle, takewhile

FOLDER = "WARM_SERVERS"

# Each server hashes strings in its own way. They take turns, so that a test that compares two runs still notices a
# result that depends on the order of a set.
LOADED = ("first", "second")
BARE = "bare"
"""This server has imported nothing of ours. It is for scripts that run with `-S`, and is quicker to fork."""
CLUSTER = "cluster"
"""This one has imported Dask too."""

_OPTIONS = {
    *("stdin", "stdout", "stderr", "cwd", "env", "text", "encoding", "errors", "bufsize"),
    *("pass_fds", "start_new_session"),
}
_READ_AT_START = ("PYTHON", "LC_", "LANG", "LD_", "TZ", "COVERAGE")

_Popen = subprocess.Popen
_turns = cycle(LOADED)
_plain_environment = {}


def remember_environment():
    """Call it before any test has changed the environment, which is then that of the servers."""
    _plain_environment.update(os.environ)


def _start_up_settings(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START) and name != "PYTHONPATH"}


def _split(argv):
    """Python's flags, and the rest of its arguments."""
    arguments = list(map(os.fspath, argv[1:]))
    flags = list(takewhile(lambda word: word in ("-P", "-S", "-I", "-IS"), arguments))
    return "".join(flags), arguments[len(flags) :]


def _runs_plain_python(argv):
    """Whether it is this interpreter with a module, a script or `-c`, and no flag that `_split` leaves."""
    folder, program = os.path.split(argv[0])
    if folder != os.path.dirname(sys.executable) or not program.startswith("python"):
        return False
    return any(word in ("-m", "-c") or word.endswith(".py") for word in _split(argv)[1][:1])


def _server_for(flags, arguments):
    if "S" in flags:
        return BARE
    return CLUSTER if "--cluster" in arguments or arguments[:2] == ["-m", "dask"] else next(_turns)


def can_fork(argv, options):
    """Whether a forked process would be what `Popen` makes of these."""
    if not (FOLDER in _plain_environment and options.keys() <= _OPTIONS and _runs_plain_python(argv)):
        return False
    return _start_up_settings(options.get("env") or os.environ) == _start_up_settings(_plain_environment)


def fork_what_the_product_starts():
    """It gives each process a session of its own, which the tests do not."""

    class Popen(_Popen):
        def __new__(cls, args, *_, **options):
            if options.get("start_new_session") and can_fork(args, options):
                return Forked(args, **options)
            return super().__new__(cls)

    subprocess.Popen = Popen


class Forked(_Popen):
    """The server is its parent, and passes on its exit status. `limits` has the arguments of `setrlimit` calls."""

    def __init__(self, argv, *, limits=(), group=None, pass_fds=(), start_new_session=False, **options):
        self._wishes = {"kept": list(pass_fds), "session": start_new_session, "group": group}
        inherited = [(kind, resource.getrlimit(kind)) for kind in (resource.RLIMIT_NOFILE, resource.RLIMIT_FSIZE)]
        self._wishes["limits"] = [*inherited, *limits]
        super().__init__(argv, **options)

    def _execute_child(self, argv, _program, _preexec, _close, _keep, cwd, env, _info, _flags, _shell, *rest):
        pipes = rest[:6]
        streams = [own if end == -1 else end for own, end in enumerate((pipes[0], pipes[3], pipes[5]))]
        env = {name: os.fspath(value) for name, value in (env or os.environ).items()}
        flags, arguments = _split(argv)
        order = {"flags": flags, "arguments": arguments, "cwd": os.path.abspath(cwd or "."), "env": env}
        order["blocked"] = list(signal.pthread_sigmask(signal.SIG_BLOCK, []))
        ours = socket.socket(socket.AF_UNIX)
        ours.connect(f"{_plain_environment[FOLDER]}/{_server_for(flags, arguments)}")
        socket.send_fds(ours, [b"+"], streams + self._wishes["kept"])
        ours.sendall(json.dumps(order | self._wishes).encode() + b"\n")
        self._news = open(ours.detach(), "rb", buffering=0)  # noqa: SIM115
        self.pid = int(self._news.readline())
        self._close_pipe_fds(*pipes)

    def _has_ended(self, seconds):
        if self.returncode is None:
            news = select.poll()
            news.register(self._news, select.POLLIN)
            if news.poll(None if seconds is None else max(seconds, 0) * 1000):
                with self._news:
                    self.returncode = int(self._news.readline())
        return self.returncode is not None

    def poll(self):
        self._has_ended(0)
        return self.returncode

    def wait(self, timeout=None):
        if not self._has_ended(timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode
