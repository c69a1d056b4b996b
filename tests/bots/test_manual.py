"""The tutorial and the samples of docs/bots.md, run as they are written."""

import re
import shlex
import sys

import pytest

from tests.bots.support import blocks, rows, shell
from tests.support import match

ENDPOINT = "tcp://127.0.0.1:7400"

SECOND_TERMINAL = """
: > serve.log
{command} > serve.log 2>&1 &
daemon=$!
trap 'kill $daemon; wait $daemon' EXIT
until grep -q '^to join' serve.log; do kill -0 $daemon; sleep 0.1; done
endpoint=$(sed -n 's/^ZeroMQ: *//p' serve.log)
"""


def as_script(block):
    """The daemon runs in the background, and on a free port."""
    if block.startswith("referee serve"):
        return SECOND_TERMINAL.format(command=block.strip().replace(ENDPOINT, "'tcp://127.0.0.1:*'"))
    return block.replace(ENDPOINT, '"$endpoint"')


def test_the_tutorial_goes_from_nothing_to_a_bot_on_a_daemon(here):
    output = shell("".join(map(as_script, blocks("tutorial.md", "sh"))))
    promised = [line.strip() for block in blocks("tutorial.md", "text") for line in block.splitlines()]
    assert promised
    assert [line for line in promised if line not in output] == []
    before, against_random, against_greedy = rows(output, "me")
    assert [row[5] for row in (before, against_random, against_greedy)] == ["-"] * 3
    assert int(before[1]) < 5 < int(against_random[1])
    assert len(list(here.glob("my-bot/arena/records/*.rec"))) == 2


def test_ten_lines_make_a_bot_on_either_transport(here):
    source, (commands,) = blocks("bots.md", "python")[0], blocks("bots.md", "sh")
    assert len(source.splitlines()) <= 10
    (here / "bot.py").write_text(source)
    output = shell(commands, fresh=True)
    assert [(row[0], row[5]) for bot in ("pipes", "zeromq") for row in rows(output, bot)] == [("2", "-")] * 2


@pytest.mark.parametrize("source", blocks("bots.md", "python")[1:], ids=lambda text: re.findall('name="(.*)"', text)[0])
def test_a_sample_that_searches_plays_with_chance_and_three_seats(here, source):
    (here / "bot.py").write_text(source)
    (game,) = match("iceberg", shlex.join([sys.executable, "bot.py"]), "random", "random", "--max-moves", 40)
    assert game["forfeits"] == []
    assert game["moves"] > 10
