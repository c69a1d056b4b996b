"""Output folders to look at, and real servers on loopback to look at them with."""

import gzip
import http.client
import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from referee.games import new_game
from referee.match.terms import Clock
from referee.records.archive import Archive
from referee.records.keys import SigningKey
from tests.support import need, spawn

KEY = SigningKey(bytes(range(32)))
MARKUP = "<img src=x onerror=alert(1)>\"'&amp;"
MORE_MARKUP = "</text></svg><script>alert(2)</script>../#?%"
SETUPS = [
    *(f"{name} players={count}" for name in ("arktia", "iceberg", "snowman-meltdown") for count in (2, 3, 4)),
    *(f"moscow-ice players={count}" for count in (2, 3, 4, 6)),
]
CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--disable-software-rasterizer", "--in-process-gpu"),
    *("--process-per-site", "--renderer-process-limit=1", "--disable-site-isolation-trials"),
    "--js-flags=--no-maglev --no-turbofan --single-threaded-gc",  # No page lives long enough to repay their work.
]


def chromium():
    """The headless shell draws the same pages as the whole browser, with little more than half the work."""
    return shutil.which("chromium-headless-shell") or need("chromium")


def bot(name, *arguments):
    """A BOT argument for bot.py, which watches its real parent."""
    script = Path(__file__).with_name("bot.py")
    return f"{name}={shlex.join(map(str, [sys.executable, '-ES', script, *arguments]))}"


def some_move(game, choose):
    """A random move that does not give up."""
    return choose([move for move in game.legal_moves() if move != "stop"] or ["stop"])


def add_game(archive, setup, seats=None, *, moves=60, forfeit=None, comment="", seed=0):
    """Play and store a random game, or one that the seat to move forfeits after about `moves`. Returns its id."""
    game, choose = new_game(setup), random.Random(seed).choice
    seats = seats or ["ada", "ben", "cy", "di", "ed", "flo"][: game.players]
    clocks = [Clock(10_000_000, 100_000)] * game.players
    contest = archive.create(game, seats, clocks, bytes([seed]) * 32, max_moves=moves + 100 * bool(forfeit))
    archive.start(contest)
    contest.begin([""] * game.players)
    while not contest.result:
        if forfeit and contest.moves >= moves and not contest.forfeits:
            contest.forfeit(contest.game.to_move, *forfeit)
        else:
            contest.move(some_move(contest.game, choose), 25_000, comment)
    archive.finish(contest)
    return contest.terms.id


@contextmanager
def writing(folder, key=KEY):
    archive = Archive(Path(folder), key)
    try:
        yield archive
        archive.commit()
    finally:
        archive.close(clean=False)


@contextmanager
def running(*arguments, **options):
    """A `referee` command in the background."""
    with spawn(*arguments, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def viewing(folder, port=0, **options):
    """The address of `referee view`."""
    with running("view", folder, "--port", port, **options) as process:
        url = process.stdout.readline().strip()
        assert url.startswith("http://127.0.0.1:")
        yield url
    assert process.returncode == 0


@contextmanager
def playing(*arguments, **options):
    """The address of `referee play`."""
    with running("play", *arguments, "--no-browser", **options) as process:
        url = process.stdout.readline().strip()
        assert url.startswith("http://127.0.0.1:")
        yield url
    assert process.returncode == 0


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Unpacking(_Quiet):
    """A host that has the browser unpack .gz files."""

    def end_headers(self):
        if self.path.endswith(".gz"):
            self.send_header("Content-Encoding", "gzip")
        super().end_headers()


@contextmanager
def hosting(folder, handler=None):
    """The address of a folder on a plain static host, which is not at the host's root."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler or _Quiet, directory=folder.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        finally:
            server.shutdown()


def request(url, path, method="GET", headers=None, body=None):
    """The response to a path that is sent as it is, and its body."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return response, response.read()
    finally:
        connection.close()


def data(url, name):
    response, body = request(url, f"/data/{name}")
    assert response.status == 200, name
    return json.loads(gzip.decompress(body) if name.endswith(".gz") else body)


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


PLUGIN = """
from referee.games import Game, IllegalMove


class Pile(Game):
    name, designer, player_counts = "pile", "<i>nobody</i>", (2,)
    left = 5

    def generate_moves(self): return ["take"]
    def scores(self): return [0, 0]
    def showboard(self): return f"<b>pile</b>  &\\n{'o' * self.left}|"
    def write_fields(self): return {"left": str(self.left)}
    def read_fields(self, fields): pass

    def check_move(self, move):
        if move != "take":
            raise IllegalMove("no-take", "one can only take")

    def apply_move(self, move):
        self.left -= 1
        self.to_move = 3 - self.to_move if self.left else None
"""


def install_plugin(folder):
    """The environment in which a game that has no drawing is installed."""
    (info := folder / "pile-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: pile\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[ice_referee.games]\npile = pile:Pile\n")
    (folder / "pile.py").write_text(PLUGIN)
    return os.environ | {"PYTHONPATH": str(folder)}
