"""A small process that outlives the referee just long enough to end its bots, even after `kill -9`.

It reads `+GROUP MARK` when a bot starts and `-GROUP MARK` when the referee has ended it. A descendant that has left its
bot's process group is found on Linux by the mark, which it inherits in two ways: in its environment, and as the value
of a resource limit. The janitor runs with `python -I -S`, so it imports only the standard library,
and none of that which would double its start-up, such as `signal` and `contextlib`.
"""

import os
import resource
import sys

VARIABLE = "REFEREE_PROCESS"

_SIGKILL = 9
_RLIMIT_LOCKS = 10
"""Linux has not enforced this limit since 2.4.25, says getrlimit(2), but each process still inherits it."""
_MARKS_A_RUN = 1 << 30


def _brands(prefix: str) -> range:
    """The limit's value for the mark `RUN-NUMBER.`, or all its values for `RUN`."""
    run, _, number = prefix.rstrip(".").partition("-")
    first = (1 << 32 | int(run[:8], 16)) * _MARKS_A_RUN
    own = first + int(number or 0) % _MARKS_A_RUN
    return range(own, own + (1 if number else _MARKS_A_RUN))


def brand(pid: int, mark: str) -> None:
    """Mark a process in a way that its descendants keep when they are given an environment of their own."""
    if hasattr(resource, "prlimit"):
        try:
            resource.prlimit(pid, _RLIMIT_LOCKS, (_brands(mark)[0], resource.RLIM_INFINITY))
            with open(f"/proc/{pid}/task/{pid}/children", "rb") as file:  # A shell forks sooner than we get here.
                for child in file.read().split():
                    brand(int(child), mark)
        except (OSError, ValueError):
            return


def _is_marked(pid: int, settings: tuple[bytes, ...], brands: list[range]) -> bool:
    with open(f"/proc/{pid}/environ", "rb", buffering=0) as file:
        environment = file.read()
    if any(setting.startswith(settings) for setting in environment.split(b"\0")):
        return True
    limit = resource.prlimit(pid, _RLIMIT_LOCKS)[0]
    if not any(limit in values for values in brands):
        return False
    with open(f"/proc/{pid}/stat", "rb") as file:
        return file.read().rpartition(b")")[2].split()[0] != b"Z"  # A dead process keeps its limits until it is reaped.


def _kill_marked(prefixes: list[bytes]) -> bool:
    """Kill each process whose mark starts with one of `prefixes`. Returns whether there was any."""
    settings, found = tuple(VARIABLE.encode() + b"=" + prefix for prefix in prefixes), False
    brands = [_brands(prefix.decode()) for prefix in prefixes]
    for name in os.listdir("/proc") if hasattr(resource, "prlimit") and os.path.isdir("/proc") else []:
        try:
            if name.isdigit() and _is_marked(int(name), settings, brands):
                os.kill(int(name), _SIGKILL)
                found = True
        except OSError:
            continue
    return found


def _sweep(prefixes: list[bytes]) -> None:
    for _ in range(100):  # A process may fork while we look.
        if not (prefixes and _kill_marked(prefixes)):
            break


def main(run: str) -> None:
    groups: dict[bytes, int] = {}
    rest = b""
    while data := os.read(0, 1 << 16):
        *lines, rest = (rest + data).split(b"\n")
        ended = []
        for line in lines:
            group, mark = line[1:].split()
            if line.startswith(b"+"):
                groups[mark] = int(group)
            else:
                del groups[mark]
                ended.append(mark)
        _sweep(ended)
    for leader in groups.values():
        try:
            os.killpg(leader, _SIGKILL)
        except OSError:
            continue
    _sweep([run.encode()])


if __name__ == "__main__":
    main(sys.argv[1])
