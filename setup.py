"""Compiles the hot modules with mypyc where that can be done. pyproject.toml holds the rest of the build.

REFEREE_COMPILE=0 never compiles. REFEREE_COMPILE=1 compiles an editable install too, and makes a failure an error.
"""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Distribution, Extension, setup
from setuptools.command.build_ext import build_ext

HOT = """
    bots/greedy bots/mcts
    protocol/asker protocol/framing
    referee/match/contest referee/match/dice referee/match/entropy referee/match/replay referee/match/rules
    referee/match/signatures referee/match/signing referee/match/starts referee/match/statements referee/match/table
    referee/records/archive referee/records/blocks referee/records/files referee/records/hashing referee/records/journal
    referee/records/ledger referee/records/ledger_file referee/records/merkle referee/records/plays
    referee/records/record referee/records/schema
    referee/net/budget referee/net/connections referee/net/links referee/net/loop referee/net/probes
    referee/net/router referee/net/tcp
    referee/players/launched referee/players/remote referee/players/session
    referee/play/committer referee/play/fixed_games referee/play/game referee/play/interfaces referee/play/pool
    referee/play/runner referee/play/tables
    referee/daemon/feed referee/daemon/joined referee/daemon/lobby referee/daemon/matchmaking
    referee/daemon/pauses referee/tournament/backlog
    referee/standings/rankings referee/standings/repeats referee/standings/scored referee/standings/standings
    referee/outside/answers referee/outside/process
    referee/games/bitboards referee/games/game referee/games/options
    referee/games/arktia/* referee/games/iceberg/* referee/games/moscow_ice/* referee/games/snowman_meltdown/*
"""
COLD = """
    referee/games/*/__init__ referee/games/*/drawing referee/games/*/consistency referee/games/*/showboard
    referee/games/*/options referee/games/*/layout referee/games/*/words referee/games/*/guide referee/games/*/encoding
    referee/games/arktia/refusals referee/games/moscow_ice/board referee/games/moscow_ice/refusals
"""
WANTED = os.environ.get("REFEREE_COMPILE", "")


def files(patterns: str) -> set[str]:
    return {str(path) for pattern in patterns.split() for path in Path().glob(f"{pattern}.py")}


class ParallelBuild(build_ext):
    """Setuptools compiles the files of one extension one after another, and nearly all of ours are in one."""

    def build_extensions(self) -> None:
        compile_files = self.compiler.compile

        def compile_in_parallel(sources, **options):
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                return list(pool.map(lambda source: compile_files([source], **options)[0], sources))

        self.compiler.compile, self.parallel = compile_in_parallel, True
        super().build_extensions()


def check_compiler(scratch: Path) -> None:
    """Raises unless an extension can be built here."""
    source = scratch / "probe.c"
    source.write_text("#include <Python.h>\n")
    command = build_ext(Distribution({"ext_modules": [Extension("probe", [str(source)])]}))
    command.build_lib = command.build_temp = str(scratch / "probe")
    command.ensure_finalized()
    command.run()


def build_compiled(scratch: Path) -> None:
    from mypyc.build import mypycify

    check_compiler(scratch)
    # The packages that we depend on are not installed while we are built.
    flags = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent", f"--cache-dir={scratch}/mypy"]
    extensions = mypycify(
        [*flags, *sorted(files(HOT) - files(COLD))],
        opt_level=os.environ.get("MYPYC_OPT_LEVEL", "2"),
        debug_level="0",
        multi_file=True,
        group_name="ice_referee",
        target_dir=str(scratch / "c"),
    )
    for extension in extensions:
        # Calls into Python then go straight there.
        extension.extra_compile_args = [*extension.extra_compile_args, "-fno-plt"]
    options = {"build": {"build_base": str(scratch / "build")}}
    setup(ext_modules=extensions, cmdclass={"build_ext": ParallelBuild}, options=options)


def main() -> None:
    building = {"bdist_wheel", "build_ext", *(["editable_wheel"] if WANTED == "1" else [])}
    with tempfile.TemporaryDirectory() as scratch:
        if WANTED != "0" and building.intersection(sys.argv):
            try:
                return build_compiled(Path(scratch))
            except (Exception, SystemExit) as error:
                if WANTED == "1":
                    raise
                print(f"ice-referee cannot be compiled here, and will run uncompiled: {error}", file=sys.stderr)
        # A fresh folder, so that nothing that an earlier build left ends up in the wheel.
        setup(options={"build": {"build_base": f"{scratch}/plain"}})
        return None


main()
