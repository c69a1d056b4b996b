"""What ships beside the code, in a wheel that is built from the sdist."""

import os
import shutil
import subprocess
import sys

import pytest

from bots.scaffold import starters
from tests.bots.test_scaffold import contents
from tests.support import ROOT, referee


def build(kind, source, target):
    code = f"from setuptools import build_meta; build_meta.build_{kind}({str(target)!r})"
    subprocess.run([sys.executable, "-c", code], cwd=source, check=True)
    (built,) = target.iterdir()
    return built


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment in which the unpacked wheel takes the place of the source."""
    work = tmp_path_factory.mktemp("packaging")
    for name in ("protocol", "referee", "bots", "conformance", "docs"):
        shutil.copytree(ROOT / name, work / "source" / name, True, shutil.ignore_patterns("__pycache__", "*.so"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, work / "source")
    subprocess.run(["tar", "xf", build("sdist", work / "source", work / "sdist")], cwd=work / "sdist", check=True)
    (unpacked,) = (work / "sdist").glob("*/")
    shutil.unpack_archive(build("wheel", unpacked, work / "wheel"), work / "site", "zip")
    env = os.environ | {"PYTHONPATH": str(work / "site")}
    where = subprocess.check_output([sys.executable, "-P", "-c", "import bots; print(bots.__file__)"], env=env)
    assert where.decode().startswith(str(work / "site"))
    return env


def test_an_install_writes_every_starter_and_has_the_manual(here, installed):
    each = f"from referee.cli.app import run\nfor name in {list(starters())}: assert not run(['new-bot', name, name])"
    subprocess.run([sys.executable, "-P", "-c", each], env=installed, check=True)
    for language in starters():
        written, source = contents(here / language), contents(ROOT / "bots" / "starters" / language)
        del written["README.md"], written["bot.toml"]
        assert written == {name: text for name, text in source.items() if "__pycache__" not in name}
    assert referee("manual", env=installed).stdout == referee("manual").stdout
    assert referee("manual", "iceberg", env=installed).stdout == (ROOT / "docs/games/iceberg.md").read_text()
