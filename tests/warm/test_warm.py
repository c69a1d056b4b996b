"""The other tests may trust a forked command only if a new interpreter does the same."""

import os
import socket
from pathlib import Path

import pytest

from referee.records.record import verify_file
from tests.players.support import PLAIN
from tests.support import REFEREE, match, referee
from tests.warm.client import FOLDER, LOADED, can_fork


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warm")
    (game,) = match("iceberg", PLAIN, PLAIN, "--max-moves", 4, cwd=folder)
    return folder, game["record"]


@pytest.mark.parametrize(
    ("command", "status"),
    [("verify results", 0), ("standings results", 0), ("show {}", 0), ("prove results {}", 0), ("view nowhere", 2)],
)
def test_a_command_prints_the_same_from_a_cold_start(played, command, status):
    folder, record = played
    assert can_fork(REFEREE, {"cwd": folder})
    warm, cold = (
        referee(*command.format(record).split(), status=status, cwd=folder, fresh=fresh) for fresh in (False, True)
    )
    assert (warm.stdout, warm.stderr) == (cold.stdout, cold.stderr) != ("", "")


def test_built_in_bots_play_the_same_from_a_cold_start(here):
    def played(fresh):
        (game,) = match("iceberg", "random", "greedy", "mcts", "--max-moves", 3, "--seed", 1, fresh=fresh)
        assert game["forfeits"] == []
        return [event["move"] for event in verify_file(Path(game["record"])).contest.events if "move" in event][:2]

    assert played(False) == played(True)


def test_a_server_outlives_a_client_that_is_killed_while_it_asks():
    for name in LOADED:
        with socket.socket(socket.AF_UNIX) as killed:
            killed.connect(f"{os.environ[FOLDER]}/{name}")
            killed.sendall(b'+{"argu')
    assert all("ice-referee" in referee("--version").stdout for _ in LOADED)
