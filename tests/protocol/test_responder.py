import subprocess
import sys

import pytest

from protocol.framing import CommandReader
from protocol.responder import CommandError, Responder

PROGRAM = [
    sys.executable,
    "-c",
    "from protocol.responder import Responder; from protocol.stdio import serve_stdio;"
    "serve_stdio(Responder('bot', '1', {'say': lambda words: print(*words), 'big': lambda _: 'x' * 500_000}))",
]


def refuse(_):
    raise CommandError("not\n\nnow")


@pytest.mark.parametrize(
    ("sent", "answer"),
    [
        ("protocol_version", "= 2"),
        ("5 name", "=5 bot"),
        ("0 version", "=0 1.2"),
        ("known_command refuse", "= true"),
        ("known_command dance", "= false"),
        ("known_command", "? syntax error: write known_command NAME"),
        ("list_commands", "= protocol_version\nname\nversion\nknown_command\nlist_commands\nquit\nrefuse"),
        ("3 dance", "?3 unknown command"),
        ("NAME", "? unknown command"),
        ("3", "?3 unknown command"),
        ("2147483648 name", "? an id must be below 2^31"),
        ("refuse", "? not\nnow"),
        ("2 name\n\n# nothing\n1 dance\nname", "=2 bot\n\n?1 unknown command\n\n= bot"),
        ("quit\nname", "="),
    ],
)
def test_commands_get_their_replies_in_order_with_an_id_only_if_one_was_sent(sent, answer):
    responder = Responder("bot", "1.2", {"refuse": refuse})
    assert responder.answer_all(CommandReader().feed_frame(sent.encode())).decode() == f"{answer}\n\n"


def test_stdio_answers_a_last_line_without_its_end_and_keeps_print_out_of_the_replies():
    done = subprocess.run(PROGRAM, input=b"1 say hello\n2 big\n3 name", capture_output=True, timeout=120, check=True)
    assert (done.stdout, done.stderr) == (b"=1\n\n=2 " + b"x" * 500_000 + b"\n\n=3 bot\n\n", b"hello\n")


def test_stdio_flushes_each_reply_and_exits_at_quit():
    with subprocess.Popen(PROGRAM, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as bot:
        bot.stdin.write(b"name\n")
        assert bot.stdout.readline() == b"= bot\n"
        bot.stdin.write(b"quit\n")
        assert bot.wait(120) == 0


def test_stdio_ends_quietly_when_nobody_reads():
    with subprocess.Popen(PROGRAM, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as bot:
        bot.stdout.close()
        assert (bot.communicate(b"name\n", timeout=120)[1], bot.returncode) == (b"", 0)
