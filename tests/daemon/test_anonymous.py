"""Clients that have not joined, and the limits on them."""

import select
import socket
import subprocess
import threading
from contextlib import suppress

import pytest
import zmq

from tests.daemon.support import WAIT, at_first_move, together
from tests.support import need, wait_for

on_each = pytest.mark.parametrize("transport", ["dealer", "req", "tcp"])


@on_each
def test_each_connection_has_a_scratch_board_of_its_own(serve, transport):
    daemon = serve("[limits]\nperft_positions = 2000")
    one, other = daemon.client(transport), daemon.client(transport)
    assert one.ask("1 new_game arktia") == "=1"
    assert other.ask("to_move").startswith("? no game")
    assert one.ask("perft 2\nplay 1 g@c3\n3 to_move") == "= 990"
    assert [one.take("\n\n"), one.take("\n\n")] == ["=", "=3 2"]
    assert one.ask("perft 20").startswith("? too costly")
    assert one.ask("undo") == "="


def test_perft_has_a_limit_by_default(serve):
    client = serve().client("tcp")
    assert client.ask("new_game arktia") == "="
    assert client.ask("perft 20").startswith("? too costly")


def test_req_gets_one_message_for_each_even_if_empty_and_cannot_join(serve):
    client = serve().client("req")
    client.send("# nothing")
    assert client.receive() == ""
    assert "REQ socket cannot play" in client.ask("join ann")


def test_nc_gets_every_reply_though_it_has_closed_its_input(serve):
    host, port = serve().tcp.split(":")
    commands = "new_game arktia\r\nperft 3\r\n7 name"
    done = subprocess.run([need("nc"), "-N", host, port], input=commands, capture_output=True, text=True, timeout=60)
    assert done.stdout == "=\n\n= 12096\n\n=7 ice-referee\n\n"


def test_many_pipelined_frames_are_all_answered_in_order(serve):
    client = serve().dealer(rcvhwm=0, sndhwm=0)
    for number in range(3000):
        client.send(f"{number} protocol_version")
    assert [client.take("\n\n") for _ in range(3000)] == [f"={number} 2" for number in range(3000)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "syntax error"),
        ("a b c", "syntax error"),
        ("a colour=red", "syntax error"),
        ("<b>", "1 to 64 letters"),
        ("a" * 65, "1 to 64 letters"),
        ("a count=0", "count must be"),
        ("a games=arktya", "did you mean 'arktia'"),
    ],
)
def test_bad_join_is_refused_and_the_connection_stays_usable(serve, arguments, cause):
    client = serve().dealer()
    reply = client.ask(f"join {arguments}")
    assert reply.startswith("? ")
    assert cause in reply
    assert client.ask("name") == "= ice-referee"


def test_reply_meant_for_an_earlier_daemon_is_not_answered(serve):
    client = serve().dealer()
    client.send("=5 genmove\nquit\n\n")
    assert client.ask("9 name") == "=9 ice-referee"


@on_each
def test_connection_past_the_limit_is_told_so_and_room_comes_back(serve, transport):
    daemon = serve("[limits]\nconnections = 2")
    bot, client = daemon.bot("ann", "tcp"), daemon.dealer()
    client.ask("name")
    assert "too many connections: the limit is 2" in daemon.client(transport).ask("name")
    bot.client.close()
    wait_for(lambda: daemon.client(transport).ask("name") == "= ice-referee")


@on_each
def test_oversized_message_is_refused(serve, transport):
    assert "1,048,576 bytes" in serve().client(transport).ask("x" * 1_100_000)


@on_each
def test_flood_is_refused(serve, transport):
    assert "the limit is 100 a second" in serve("[limits]\nrate = 100").client(transport).ask("name\n" * 200)


@pytest.mark.parametrize("transport", ["dealer", "tcp"])
def test_idle_client_is_told_and_dropped(serve, transport):
    client = serve("[limits]\nidle = 1").client(transport)
    client.send("")
    assert client.take("\n\n") == "? idle for too long: the limit is 1 s"


def test_connection_that_never_speaks_zeromq_is_dropped(serve):
    host, port = serve("[limits]\nidle = 0.5").endpoint[6:].split(":")
    with socket.create_connection((host, int(port)), 20) as silent:
        assert len(silent.makefile("rb").read()) <= 64


def handshake(endpoint, kind):
    """A plain socket that has passed ZeroMQ's greeting as this kind of socket."""
    ready = b"\x05READY\x0bSocket-Type" + len(kind).to_bytes(4) + kind
    if endpoint.startswith("ipc://"):
        raw = socket.socket(socket.AF_UNIX)
        raw.settimeout(WAIT)
        raw.connect(endpoint[6:])
    else:
        host, port = endpoint[6:].split(":")
        raw = socket.create_connection((host, int(port)), WAIT)
    raw.sendall(b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(52, b"\0") + bytes([4, len(ready)]) + ready)
    heard = b""
    while b"READY" not in heard:
        heard += raw.recv(1000)
    return raw


def unfinished(size):
    """A frame that says that more of its message follows."""
    return b"\x03" + size.to_bytes(8) + bytes(size)


def is_reset(raw):
    """Waits for a reset, which ends a blocked write as the end of our input alone would not."""
    poller = select.poll()
    poller.register(raw, select.POLLHUP)
    return poller.poll(WAIT * 1000) != []


def test_message_of_endless_frames_is_cut_off(serve):
    daemon = serve()
    with handshake(daemon.endpoint, b"DEALER") as raw, pytest.raises(ConnectionError):
        for _ in range(2000):
            raw.sendall(unfinished(1 << 19))
    assert daemon.dealer().ask("name") == "= ice-referee"


@pytest.mark.parametrize(
    ("label", "kind", "size", "frames"), [("ZeroMQ", b"DEALER", 1 << 20, 6), ("feed", b"SUB", 1 << 10, 1100)]
)
def test_each_unfinished_message_just_past_the_limit_is_reset(serve, label, kind, size, frames):
    daemon = serve()
    bystanders = [daemon.dealer() for _ in range(70)]
    for _ in range(3):
        with handshake(daemon.printed[label], kind) as raw:
            with suppress(ConnectionError):
                raw.sendall(unfinished(size) * frames)
            assert is_reset(raw)
    assert {client.ask("name") for client in bystanders} == {"= ice-referee"}


def test_client_may_send_any_amount_in_whole_messages(serve):
    client = serve("[limits]\nrate = 10000000").dealer()
    for number in range(200):
        client.send(f"#{'x' * 1_000_000}\n{number} protocol_version")
    assert [client.take("\n\n") for _ in range(200)] == [f"={number} 2" for number in range(200)]


def test_game_keeps_its_clock_beside_perft_floods_and_clients_that_never_read(serve):
    daemon = serve("move_time = 2\nmax_moves = 60\n[limits]\nperft_positions = 1000000000", "--game", "moscow-ice")
    spectator = daemon.context.socket(zmq.SUB)
    spectator.rcvhwm = 1
    spectator.subscribe(b"")
    spectator.connect(daemon.printed["feed"])
    thinkers = [daemon.client(transport) for transport in ("dealer", "tcp") * 5]
    for client in thinkers:
        client.ask("new_game moscow-ice")
        client.send("perft 12")

    def flood(client):
        with suppress(OSError, zmq.ZMQError):
            for _ in range(200):
                client.send("new_game moscow-ice players=6\n" + "showboard\n" * 1000)

    floods = [threading.Thread(target=flood, args=[c]) for c in (daemon.client("tcp"), daemon.dealer(sndtimeo=1000))]
    first, second = at_first_move(daemon.bot("ann count=1"), daemon.bot("bob count=1"))
    for thread in floods:
        thread.start()
    first.answer()
    together(first, second)
    for thread in floods:
        thread.join()
    (game,) = daemon.games(1)
    assert (game["forfeits"], game["moves"]) == ([], 60)
    assert daemon.stop() == 0
