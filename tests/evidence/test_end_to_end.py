"""Real daemons, `connect`, kits and audits."""

import json
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.daemon.support import Daemon
from tests.support import ROOT, referee, refusal, spawn, wait_for

FAULTY = [sys.executable, "-S", ROOT / "tests/players/faulty_bot.py"]
KIT = "from protocol import run_bot\nrun_bot(lambda turn: {})"
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture(autouse=True)
def own_data_folder(here, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(here / "data"))


@contextmanager
def hosting(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_connect_and_a_kit_sign_across_a_kill_and_prove_a_rollback():
    Path("kit.py").write_text(KIT.format("turn.legal_moves[0]"))
    with closing(Daemon("max_moves = 16\nrequire_signatures = true", "--game", "arktia")) as daemon:
        key = referee("key").stdout.strip()
        connect = ["connect", daemon.endpoint, "--name", "ann", "--count", 1, "--evidence", "mine", "--key", key, "--"]
        assert "only bots that sign may play" in daemon.dealer().ask("join cat")
        kit = daemon.stack.enter_context(subprocess.Popen([sys.executable, "kit.py", daemon.endpoint], text=True))
        daemon.stack.callback(kit.kill)
        ann = daemon.run(*connect, *FAULTY, "waits_for_go", **PIPES)
        wait_for(Path("asked").exists)
        daemon.stop(signal.SIGKILL)
        daemon.start()
        wait_for(lambda: sum(line["event"] == "resumed" for line in daemon.log()) == 2)
        Path("go").touch()
        printed, warned = ann.communicate(timeout=60)
        assert ann.returncode == 0 and "warning" not in warned and "; ending move-limit" in printed
        said = referee("verify", *Path("results/records").iterdir(), "--key", key).stdout
        assert f"are signed by the key {referee('key', '--seat', 'ann').stdout.strip()}" in said
        assert re.search(r"The keys of .* and .* vouch for the dice", said) and "rewind" not in said
        daemon.stop()
        shutil.copytree("results", "backup")
        daemon.start()
        second = referee(*connect, sys.executable, "kit.py", "{endpoint}").stdout.splitlines()[-1].split()[1]
        referee("view", "results", "--export", "site")
        with hosting(".") as address:
            assert referee("audit", "mine", f"{address}/site/index.html#/").stdout.startswith("ok ann: 2 games in ")
            assert "has no ledger" in refusal("audit", "mine", address)
        assert referee("audit", "data/ice-referee/evidence", "results").stdout.startswith("ok bot: ")
        assert f"game {second} is missing from this copy" in referee("audit", "mine", "backup", status=1).stdout
        assert "it proves no lie" in referee("verify", "claim.json", "--key", key).stdout
        daemon.stop()
        shutil.rmtree("results")
        shutil.move("backup", "results")
        daemon.start()
        assert "warning: the ledger has been rolled back" in referee(*connect, "random").stderr
    assert f"game {second} was dropped" in referee("audit", "mine", "results", status=1).stdout
    assert "\nPROVED the organiser signed two histories" in referee("verify", "claim-2.json", "--key", key).stdout
    other = referee("key", "--key-file", "other.key").stdout.strip()
    assert referee("verify", "claim-2.json", "--key", other, status=1).stdout.startswith("FAILED claim-2.json")
    assert "give that organiser's verifier key" in refusal("verify", "claim-2.json")


@pytest.mark.parametrize("flags", [[], ["--unsigned"]])
def test_connect_says_why_its_bot_forfeited_by_protocol_and_goes_on(flags):
    Path("kit.py").write_text(KIT.format("'no move at all'"))
    with closing(Daemon("", "--game", "moscow-ice", "--bot", "random")) as daemon:
        done = referee("connect", daemon.endpoint, "--count", 2, *flags, "--", sys.executable, "kit.py")
        assert [game["forfeits"][0]["kind"] for game in daemon.games(2)] == ["protocol"] * 2
    assert done.stderr.count("session ended: protocol: unreadable move") == 2
    assert ("moves are not signed" in done.stderr) == bool(flags)
    reports = re.findall(r"protocol: unreadable move.* \(the referee's report is (.*)\)", done.stdout)
    assert len(reports) == 2
    assert re.search(r"\d\d:\d\d:\d\d\.\d{3} referee: \d+ genmove", Path(reports[0]).read_text())


def test_a_tournament_with_a_pinned_key_goes_on_signed_after_both_ends_are_killed():
    token = referee("entrants", "add", "ann").stdout.split("=")[-1].strip()
    assert "64 hex digits" in refusal("entrants", "pin", "ann", "nonsense")
    key = referee("key", "--seat", "ann").stdout.strip()
    referee("entrants", "pin", "ann", key.upper())
    assert referee("entrants", "list").stdout == f"ann token signs with {key}\n"
    with socket.create_server(("127.0.0.1", 0)) as free:
        endpoint = f"tcp://127.0.0.1:{free.getsockname()[1]}"
    serve = f'[serve]\nbind = "{endpoint}"\nentrants = "entrants.json"\n'
    bots = '[bots.ann]\nremote = true\n[bots.house]\ncommand = "random"\n'
    Path("cup.toml").write_text(f'game = "moscow-ice"\nmax_moves = 16\n{serve}{bots}')
    connect = ["connect", endpoint, "--name", "ann", "--token", token, "--evidence", "mine"]
    started = [spawn("tournament", "cup.toml", "--out", "results")]
    try:
        assert "has pinned a key for ann" in referee(*connect, "--unsigned", "--", "random", status=2).stderr
        started.append(spawn(*connect, "--", *FAULTY, "waits_for_go"))
        wait_for(Path("asked").exists)
        for process in started:
            process.kill()
            process.wait()
        Path("go").touch()
        started.append(spawn("tournament", "cup.toml", "--out", "results"))
        assert "warning" not in referee(*connect, "--", "random").stderr
        assert started[-1].wait(60) == 0
    finally:
        for process in started:
            process.kill()
            process.wait()
    entries = list(map(json.loads, Path("results/ledger.jsonl").read_text().splitlines()))
    assert [entry["ending"] for entry in entries if entry["type"] == "record"] == ["move-limit"] * 2
    assert f"The moves of ann are signed by the key {key} in 2 games" in referee("verify", "results").stdout
    assert len(list(Path("mine").glob("*/games/*.rec"))) == 2
    assert referee("audit", "mine", "results").stdout.endswith("all as signed\n")


def test_an_audit_of_the_wrong_things_says_so():
    signed = ROOT / "tests/records/format-2/signed"
    assert "holds no evidence" in refusal("audit", ".", signed / "out")
    assert "has no ledger" in refusal("audit", signed / "evidence", "nowhere")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "cannot fetch" in refusal("audit", signed / "evidence", f"http://127.0.0.1:{closed.getsockname()[1]}")
