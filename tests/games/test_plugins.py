"""Games from outside, found through real entry points."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support import ROOT, match, referee

EXAMPLE = ROOT / "examples" / "nim"
NIM = (EXAMPLE / "referee_nim.py").read_text()


@pytest.fixture
def install(here, monkeypatch):
    """Lays out a module and its metadata as an installer would."""
    site = here / "site"
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)

    def lay_out(source, name="nim", target="referee_nim:Nim"):
        shutil.rmtree(site, ignore_errors=True)
        info = site / "some_plugin-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: some-plugin\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[ice_referee.games]\n{name} = {target}\n")
        (site / f"{target.partition(':')[0]}.py").write_text(source)

    return lay_out


def properties(setup):
    code = f"from conformance.properties import check_game; print(check_game({setup!r}, games=20))"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_example_plays_verifies_and_has_the_shared_properties(install):
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    install(NIM, *project["entry-points"]["ice_referee.games"].popitem())
    games = match("nim", "greedy", "random", "--games", 4, "--set", "heaps=2,5,7")
    assert [(game["ending"], game["forfeits"]) for game in games] == [("rules", [])] * 4
    assert "4 records;" in referee("verify", "results").stdout
    assert "nim, designed by" in referee("games").stdout
    assert int(properties("nim players=3").stdout) > 20


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("int(move[1]) > self", "int(move[1]) > 1 + self", "accepted"),
        ("self.to_move or 0", "min(self.to_move or 0, 1)", "round-trip"),
        ("    def scores", "    def places(self):\n        return [2, 2]\n\n    def scores", "ranking"),
        ("    def scores", "    def copy(self):\n        return self\n\n    def scores", "changed the original"),
        (
            '        if not re.fullmatch(r"[a-z]',
            '        self.heaps.reverse()\n        if not re.fullmatch(r"[a-z]',
            "",
        ),
    ],
)
def test_shared_properties_catch_a_faulty_game(install, right, wrong, complaint):
    assert right in NIM
    install(NIM.replace(right, wrong))
    failed = properties("nim")
    assert failed.returncode == 1
    assert complaint in failed.stderr
    assert "in the position: nim" in failed.stderr


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("print('noise'); import nothing_there", "ModuleNotFoundError"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("Nim = 3", "not a subclass"),
        (
            "from referee.games import Game\nclass Nim(Game): name = 'bad'; designer = 'x'; player_counts = (2,)",
            "abstract",
        ),
    ],
)
def test_broken_plugin_is_named_and_the_other_games_work(install, source, cause):
    install(source, "bad", "bad_game:Nim")
    done = referee("games")
    assert "arktia" in done.stdout
    assert all(text in done.stderr for text in ("warning", "'bad' of some-plugin", cause))
    assert "is broken" in referee("match", "bad", "random", "random", status=2).stderr
    assert referee("rules", stdin="list_games").stdout.startswith("= arktia\n")


def test_plugin_cannot_take_the_name_of_one_of_ours(install):
    install(NIM.replace('"nim"', '"arktia"'), "arktia")
    done = referee("games")
    assert "another game has that name" in done.stderr
    assert "Stefan Kögl" in done.stdout


def test_engine_that_fails_in_play_blames_no_bot_and_leaves_a_folder_that_verifies(install):
    install(NIM.replace("        seat = self.to_move\n", "        seat = self.to_move\n        assert not seat\n"))
    bot = "import random, protocol; protocol.run_bot(lambda turn: random.choice(turn.legal_moves))"
    Path("bot.py").write_text(bot)
    command = [sys.executable, "-m", "referee", "match", "nim", *[f"{sys.executable} bot.py"] * 2, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert "referee_nim.py" in done.stderr
    assert '"ending": "aborted", "forfeits": []' in done.stdout
    referee("verify", "results")
