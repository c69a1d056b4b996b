"""Fuzz one target under atheris: `pip install atheris`, then `python -m tests.fuzz TARGET [-max_total_time=60]`.

A fault's input is written to the working directory. Keep it as a test of the code that it broke.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["protocol", "referee"]):
    from tests.fuzz.targets import GAMES, TARGETS, game_class

    for name in GAMES:
        game_class(name)

by_name = {target.__name__: target for target in TARGETS}
if len(sys.argv) < 2 or sys.argv[1] not in by_name:
    sys.exit(f"name a target: {', '.join(by_name)}")
target = by_name[sys.argv[1]]
corpus = Path(tempfile.mkdtemp(prefix="fuzz-corpus-"))
for number, data in enumerate(TARGETS[target]()):
    (corpus / str(number)).write_bytes(data)
atheris.Setup([sys.argv[0], str(corpus), "-max_total_time=60", "-timeout=20", *sys.argv[2:]], target)
atheris.Fuzz()
