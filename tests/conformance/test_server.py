import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from conformance.server import ServerSuite
from tests.conformance.mutants.server import FAULTS
from tests.conformance.support import failures, run, settings
from tests.support import ROOT, json_lines, referee, spawn
from tests.warm.client import Forked

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


@contextmanager
def running(process):
    with process:
        try:
            yield process.stdout
        finally:
            process.terminate()


@contextmanager
def daemon(folder, *arguments, toml=""):
    """What `referee serve` says of itself, by label."""
    (folder / "serve.toml").write_text(toml)
    command = ["serve", "serve.toml", "--bind", "tcp://127.0.0.1:*", "--tcp", "127.0.0.1:0", *arguments]
    with (folder / "log").open("w") as log, running(spawn(*command, cwd=folder, stderr=log, **PIPES)) as output:
        facts = {}
        while "to join" not in facts:
            line = output.readline()
            assert line, (folder / "log").read_text()
            label, _, text = line.partition(":")
            facts[label] = text.strip()
        yield facts


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    with daemon(tmp_path_factory.mktemp("daemon"), "--bot", "random") as facts:
        yield facts["ZeroMQ"]


def test_our_daemon_passes_every_case(endpoint):
    lines = json_lines(referee("check", "server", "--json", "--timeout", "60", endpoint).stdout)
    others = [line["case"] for line in lines if line["verdict"] != "pass"]
    assert others == ["framing/split-writes", "framing/end-of-input"]


@pytest.mark.parametrize("fault", FAULTS)
def test_server_mutant_fails_the_case_for_its_fault(endpoint, fault):
    case, reason, *_ = FAULTS[fault]
    timeout = 2 if fault == "no-empty-reply" else 60
    mutant = [sys.executable, ROOT / "tests/conformance/mutants/server.py", fault, endpoint]
    with running(Forked(mutant, **PIPES)) as output:
        verdicts = run(ServerSuite(output.readline().strip(), settings(case, games=("iceberg",), timeout=timeout)))
    assert re.search(reason, failures(verdicts)[case])


def test_closed_daemon_with_curve_and_three_seats_passes_with_an_entrant_for_each(here):
    tokens = {
        name: referee("entrants", "add", name, "--file", "e.json").stdout.split("=")[-1].strip() for name in "abc"
    }
    toml = 'curve = true\nannounce = "at-once"\nclock = "600+1"\nmax_moves = 60\n'
    with daemon(here, "--entrants", "e.json", "--game", "arktia players=3", toml=toml) as facts:
        chosen = settings("server/join", "server/game", "server/resign", "server/resume")
        target = (facts["ZeroMQ"], chosen, facts["server key"])
        admitted = run(ServerSuite(*target, [f"{name}:{token}" for name, token in tokens.items()]))
        refused = run(ServerSuite(*target, ["a:wrong-secret", "b:wrong-secret"]))
    assert [verdict.outcome for verdict in admitted.values()] == ["pass"] * 4
    assert [verdict.outcome for verdict in refused.values()] == ["fail", "skipped", "skipped", "skipped"]
    assert "--entrant" in refused["server/join"].reason
    assert "wrong-secret" not in repr(refused)
