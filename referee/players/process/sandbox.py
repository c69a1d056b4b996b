"""Running a bot under bubblewrap. docs/sandbox.md says what that does and does not hold."""

import os
import secrets
import shutil
import site
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Final

from referee.errors import RefereeError
from referee.players.process import sandbox_init, seccomp
from referee.wording import printable, quote, shorten

PORT: Final = 5555
ENDPOINT: Final = f"tcp://127.0.0.1:{PORT}"
"""Each sandbox has a loopback of its own. The referee listens there through a socket from `sandbox_init`."""

ENTRY_FOLDER: Final = Path("/bot")
"""Where an entry is built, and where it then plays: a build may write its own path into what it makes."""
SOURCE_FOLDER: Final = Path("/source")

SYSTEM: Final = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/nix/store")
_PASSED_ON: Final = ("PATH", "LANG", "LC_ALL", "TZ", "PYTHONPATH", "LD_LIBRARY_PATH")
_SPARE_USERS: Final = range(0x7000_0000, 0x7FFE_0000)
"""Ids that no distribution gives out. Root is bound by no limit on processes, so its bots each run as one of these."""
_FIND_PROGRAM: Final = """
test -r . -a -x . || exit 8
runs() { test -f "$1" && test -x "$1" && exit 0; }
set -f; IFS=:
case $1 in */*) runs "$1" ;; *) for folder in $PATH; do runs "${folder:-.}/$1"; done ;; esac
exit 9
"""
"""It walks PATH as exec does. `command -v` would answer with the shell's own `false`, `echo` or `test`."""
_CHECK_SECONDS: Final = 60


@cache
def _python_paths() -> tuple[Path, ...]:
    """What `sandbox_init`, the built-in bots and the bot kit need."""
    specs = filter(None, map(find_spec, ("protocol", "referee", "bots")))
    packages = [place for spec in specs for place in spec.submodule_search_locations or []]
    compiled = find_spec("ice_referee__mypyc")  # A library that lies beside the packages.
    if compiled and compiled.origin:
        packages.append(compiled.origin)
    if site.USER_SITE in sys.path:
        packages.append(site.USER_SITE)
    return tuple(Path(place) for place in (sys.base_prefix, sys.prefix, *packages) if place != "/")


class SandboxFailure(RefereeError):
    """This machine cannot make a sandbox."""


class NotRunnable(RefereeError):
    """The sandbox stands, and the bot's program is not in it."""


def cannot_start(output: str) -> RefereeError:
    cause = printable(shorten(output.strip().rpartition("\n")[2], 300)) or "it gave no reason"
    return SandboxFailure(f"the sandbox cannot start ({cause}), and no bot is run without it")


@dataclass(frozen=True)
class FairCpu:
    cores: int
    """For each game."""
    allowance: int
    """Microseconds of CPU that a bot may take out of turn in a game."""


@dataclass(frozen=True)
class Workspace:
    """What a build has that a bot has not: an empty working folder of this size, and perhaps the network."""

    disk_mb: int
    network: bool


@dataclass(frozen=True)
class Sandbox:
    """One bot's. All paths are absolute and free of links."""

    folder: Path | None
    readable: tuple[Path, ...]
    hidden: tuple[Path, ...]
    """Covered up, wherever they lie within what the bot may read."""
    memory_mb: int
    processes: int
    fair_cpu: FairCpu | None = None
    shown_at: Path | None = None
    """Where `folder` appears inside, if not at its own path."""
    workspace: Workspace | None = None

    def command(self, argv: Sequence[str], gate: int, guard: int = 0, *, listens: bool) -> list[str]:
        """`sandbox_init` writes a byte to the socket `gate` before the bot starts.

        With the byte comes a listener if it `listens`, or else the workspace if it has one. The other end of the socket
        `guard` belongs to a `ProcessGroup`.
        """
        bubblewrap = shutil.which("bwrap")
        if not bubblewrap:
            raise cannot_start("bwrap is not installed: it comes in the package bubblewrap")
        try:
            calls = seccomp.compiled_filter(self._also_denied())
        except OSError as error:
            raise cannot_start(f"it needs the package libseccomp2: {error}") from None
        if os.geteuid() == 0:
            user = secrets.choice(_SPARE_USERS)
            rights = ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        else:
            user, rights = 0, ["--unshare-user", "--disable-userns"]
        scratch = ["--perms", "1777", "--size", str(self.memory_mb << 18), "--tmpfs"]
        network = [] if self.workspace and self.workspace.network else ["--unshare-net"]
        start = ENTRY_FOLDER if self.workspace else self.shown_at or self.folder or "/tmp"
        port = PORT if listens else sandbox_init.SEND_FOLDER if self.workspace else 0
        return [
            *(bubblewrap, "--unshare-pid", *network, "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
            *(*rights, "--as-pid-1", "--proc", "/proc", "--dev", "/dev", *scratch, "/dev/shm", *scratch, "/tmp"),
            *self._mounts(),
            *self._entry_mounts(),
            *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(start), "--"),
            *(os.path.realpath(sys.executable), "-I", "-S", sandbox_init.__file__),
            *map(str, (gate, guard, self.memory_mb, self.processes, user, port, calls.hex())),
            *argv,
        ]

    @staticmethod
    def environment(own: Mapping[str, str]) -> dict[str, str]:
        """The organiser's variables may hold secrets, so only a few are passed on."""
        passed = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        if site.USER_SITE in sys.path:  # Python would look for it under HOME.
            passed["PYTHONUSERBASE"] = site.getuserbase()
        return passed | {"HOME": "/tmp"} | {sandbox_init.PREFIX + name: value for name, value in own.items()}

    def check(self, argv: Sequence[str], env: Mapping[str, str]) -> None:
        """Refuse a sandbox that does not start, or in which the program is not to be found. It runs nothing of it."""
        for path in filter(None, (self.folder, *self.readable)):
            if not path.exists():
                raise RefereeError(f"{path}, which the sandbox is to show, does not exist")
            if str(path) in ("/", "/dev", "/run", "/tmp") or path.is_relative_to("/proc"):
                raise RefereeError(f"a sandbox that showed {path} would hide too little: name a smaller folder")
        if self.folder in self.hidden:
            raise RefereeError(f"its folder {self.folder} is the output folder or that of the logs")
        ours, theirs = socket.socketpair()
        with ours, theirs:
            command = self.command(["/bin/sh", "-c", _FIND_PROGRAM, "sh", argv[0]], theirs.fileno(), listens=True)
            try:
                done = subprocess.run(
                    command,
                    env=self.environment({"PATH": env["PATH"]} if "PATH" in env else {}),
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_CHECK_SECONDS,
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                raise cannot_start(getattr(error, "strerror", None) or "it hangs") from None
        if done.returncode == 8:
            raise RefereeError(f"the sandbox's user cannot read {self.folder}: chmod -R a+rX it")
        if done.returncode == 9:
            advice = "put it in the bot's folder, or add its own to `read` under [sandbox], and let all users run it"
            raise NotRunnable(f"{quote(argv[0], 200)} cannot be run inside the sandbox: {advice}")
        if done.returncode:
            raise cannot_start(done.stderr.decode(errors="replace"))

    def _also_denied(self) -> tuple[str, ...]:
        if self.workspace:
            return seccomp.LEAVING_CORES
        return seccomp.LEAVING_CORES + seccomp.LEAVING_GROUP if self.fair_cpu else ()

    def _entry_mounts(self) -> Iterator[str]:
        if self.shown_at:
            yield from ("--ro-bind", str(self.folder), str(self.shown_at))
        if self.workspace:
            yield from ("--perms", "0777", "--size", str(self.workspace.disk_mb << 20), "--tmpfs", str(ENTRY_FOLDER))

    def _mounts(self) -> Iterator[str]:
        """From the root down, so that the deepest rule for a path is the one that holds."""
        system = [path for path in map(Path, SYSTEM) if path.exists()]
        for link in filter(Path.is_symlink, system):
            yield from ("--symlink", os.readlink(link), str(link))
        shown = {path for path in system if not path.is_symlink()} | {*_python_paths(), *self.readable}
        shown |= {Path(os.path.realpath(path)) for path in shown}
        if self.folder and not self.shown_at:
            shown.add(self.folder)
        covered = {
            root / path.relative_to(real)
            for root in shown
            for real in [os.path.realpath(root)]
            for path in self.hidden
            if path.is_relative_to(real) and path.exists()
        }
        done: list[Path] = []
        for path in sorted(shown | covered):
            above = next((earlier for earlier in reversed(done) if path.is_relative_to(earlier)), None)
            is_in_sight = above is not None and above not in covered
            if is_in_sight != (path in covered):
                continue
            done.append(path)
            if path not in covered:
                for parent in reversed(path.parents[:-1]):  # bubblewrap would make them for their owner alone.
                    if above is None or not above.is_relative_to(parent):
                        yield from ("--dir", str(parent))
                yield from ("--ro-bind", str(path), str(path))
            elif path.is_dir():
                yield from ("--tmpfs", str(path))
            else:
                yield from ("--ro-bind", os.devnull, str(path))
        for path in done:
            if path in covered and path.is_dir():
                yield from ("--remount-ro", str(path))
