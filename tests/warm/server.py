"""Imports the product once, then forks a Python process for each client, until its stdin is closed.

Its arguments are the descriptor of a listening socket, and further modules to import. A client sends the descriptors
that the process is to have, then its order as a line of JSON. A line with the pid goes back, and later one with the
exit status.
"""

import atexit
import fcntl
import gc
import json
import os
import pkgutil
import resource
import runpy
import select
import signal
import socket
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from types import ModuleType

PACKAGES = ("referee", "protocol", "conformance", "bots")
LEFT_OUT = ("__main__", "cluster", "pytest_plugin", "spiel", "zoo", "parquet", "starters")
"""Parts of the names of modules that run when imported, or that load a heavy extra for a few tests."""
IMPORTED_LATE = (
    *("typer._adapters", "typer._click.decorators", "pydantic.plugin._loader", "rich.table", "rich.progress"),
    *("tomllib", "numpy.linalg", "encodings.utf_8_sig"),
)

MADV_COLLAPSE = 25
ENVIRONMENT = set(os.environ.items())

children = {}


def fill_caches():
    """What each command would work out anew: schemas, plug-ins, games' tables and typer's reading of its flags."""
    from pathlib import Path

    import typer

    from referee.cli import app
    from referee.games import game_names, new_game
    from referee.players.spec import built_in_bots
    from referee.records.audit import audit
    from referee.records.entries import Folder

    audit(Folder(Path(__file__).parents[1] / "released/tournaments/swiss-results"))
    built_in_bots()
    for name in game_names():
        new_game(name)
    app._app, typer.main.get_command = cache(app._app), cache(typer.main.get_command)
    names = [*app._COMMANDS, *app._FROM_ENTRY_POINTS]
    commands = [typer.main.get_command(app._app(name)) for name in names]
    for command in commands:
        commands += getattr(command, "commands", {}).values()
        for parameter in command.params:
            parameter.get_runtime_param()


def forget_plug_ins():
    sys.modules["referee.players.spec"].built_in_bots.cache_clear()
    sys.modules["referee.games.registry"]._plugins.cache_clear()


def use_huge_pages():
    """Where Linux has them, a fork and its exit then take half as long."""
    import ctypes

    with suppress(OSError), open("/proc/self/maps") as maps:
        for addresses, rights, _, _, inode, *_ in map(str.split, maps.readlines()):
            start, end = (int(address, 16) for address in addresses.split("-"))
            if rights == "rw-p" and inode == "0":
                ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), MADV_COLLAPSE)


@cache
def import_everything():
    gc.disable()
    names = [*IMPORTED_LATE, *sys.argv[2:]]
    for package in PACKAGES:
        names += [module.name for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}.")]
    for name in names:
        if not any(part in name for part in LEFT_OUT):
            with suppress(Exception):  # A command that needs the module will meet the error itself.
                import_module(name)
    try:
        fill_caches()
    except Exception as error:  # The tests go on, and those that meet the same fault will fail.
        print(f"a warm server could not fill its caches: {error!r}", file=sys.stderr)
    sys.path.append(os.path.dirname(__file__))
    forking = import_module("client")
    del sys.path[-1], sys.modules["client"]
    forking.remember_environment()
    forking.fork_what_the_product_starts()
    gc.freeze()
    gc.enable()
    use_huge_pages()


@cache
def compiled(source, path):
    return compile(source, path, "exec")


def script(path):
    with open(path, "rb") as file:
        return compiled(file.read(), path)


def compile_ahead(order):
    """Hundreds of children run the same few scripts."""
    if order["arguments"][0].endswith(".py"):
        with suppress(OSError, SyntaxError):  # The child will meet it too.
            script(os.path.abspath(os.path.join(order["cwd"], order["arguments"][0])))


def report_exits():
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            with children.pop(ended[0]) as client, suppress(OSError):
                client.sendall(b"%d\n" % os.waitstatus_to_exitcode(ended[1]))


def read_order(client):
    """There is no order if the client was killed while it wrote."""
    streams = socket.recv_fds(client, 1, 16)[1]
    with client.makefile("rb") as lines:
        line = lines.readline()
    return json.loads(line) if line.endswith(b"\n") else None, streams


def serve():
    """Returns only in a child, with its order and its streams."""
    listener = socket.socket(fileno=int(sys.argv[1]))
    # A handler alone would miss a child that exits just as `select` begins.
    woken, waking = socket.socketpair()
    waking.setblocking(False)
    signal.set_wakeup_fd(waking.fileno(), warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while 0 not in (ready := select.select([listener, woken, 0], [], [])[0]):
        if woken in ready:
            woken.recv(4096)
            report_exits()
        if listener not in ready:
            continue
        if not sys.flags.no_site:
            import_everything()
        client = listener.accept()[0]
        order, streams = read_order(client)
        if not order:
            for descriptor in (client.detach(), *streams):
                os.close(descriptor)
            continue
        compile_ahead(order)
        pid = os.fork()
        if not pid:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, order["blocked"])
            if order["session"]:
                os.setsid()
            elif order["group"]:
                os.setpgid(0, order["group"])
            with suppress(OSError):
                client.sendall(b"%d\n" % os.getpid())
            for inherited in (listener, woken, waking, client, *children.values()):
                inherited.close()
            return order, streams
        children[pid] = client
        for stream in streams:
            os.close(stream)
    os._exit(0)


def take_descriptors(numbers, descriptors):
    out_of_the_way = [fcntl.fcntl(descriptor, fcntl.F_DUPFD, max(numbers) + 1) for descriptor in descriptors]
    for descriptor in descriptors:
        os.close(descriptor)
    for number, descriptor in zip(numbers, out_of_the_way, strict=True):
        os.dup2(descriptor, number)
        os.close(descriptor)


def holds_a_module_of_the_server(folder):
    """Or one that Python would have run at its start."""
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        module = name.removesuffix(".py")
        is_known = module in sys.modules or module == "sitecustomize"
        if is_known and (module != name or os.path.exists(os.path.join(folder, name, "__init__.py"))):
            return True
    return False


def become(order, descriptors):
    """Take on all that a new interpreter would have been started with."""
    take_descriptors([0, 1, 2, *order["kept"]], descriptors)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        old = getattr(sys, name)
        new = open(number, old.mode, encoding=old.encoding, errors=old.errors, newline="\n", closefd=False)  # noqa: SIM115
        new.reconfigure(line_buffering=name == "stderr" or new.isatty())
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)
    os.chdir(order["cwd"])
    for name in os.environ.keys() - order["env"].keys():
        del os.environ[name]
    os.environ.update(order["env"].items() - ENVIRONMENT)
    for kind, limits in order["limits"]:
        resource.setrlimit(kind, limits)
    flags, arguments = order["flags"], order["arguments"]
    given = "" if "I" in flags else os.environ.get("PYTHONPATH", "")
    added = [os.path.abspath(folder) for folder in given.split(os.pathsep) if folder]
    if not ("P" in flags or "I" in flags):
        is_script = arguments[0] not in ("-m", "-c")
        added.insert(0, os.path.dirname(os.path.realpath(arguments[0])) if is_script else os.getcwd())
    if any(map(holds_a_module_of_the_server, added)):
        os.execv(sys.executable, [sys.executable, *(f"-{flag}" for flag in flags.split("-") if flag), *arguments])
    if added and not sys.flags.no_site:
        forget_plug_ins()
    sys.path[:0] = added


def run(first, *rest):
    if first == "-m":
        sys.argv = list(rest)
        if rest[0] not in PACKAGES:
            sys.modules.pop(rest[0], None)  # Or runpy warns that it has been imported.
        runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
        return
    main = sys.modules["__main__"] = ModuleType("__main__")
    if first == "-c":
        sys.argv = [first, *rest[1:]]
        exec(rest[0], vars(main))
    else:
        sys.argv, main.__file__ = [first, *rest], os.path.abspath(first)
        exec(script(main.__file__), vars(main))


def run_and_exit(arguments):
    """It ends as an interpreter does, but for freeing every module, which takes longer than most commands."""
    status = 0
    try:
        run(*arguments)
    except SystemExit as leaving:
        if not isinstance(leaving.code, int | None):
            raise
        status = leaving.code or 0
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    order, descriptors = serve()
    become(order, descriptors)
    run_and_exit(order["arguments"])
