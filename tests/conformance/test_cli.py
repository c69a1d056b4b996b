import os
import signal
import subprocess
from xml.etree import ElementTree

import pytest

from tests.conformance.support import bot
from tests.support import REFEREE, json_lines, referee, refusal, wait_for

MIXED = ["--case", "framing/ids", "--case", "framing/frame-*", "--case", "bot/first-move", "--", *bot("dies")]


def test_text_json_and_junit_give_the_same_verdicts_and_keep_a_bots_words_as_text(here):
    text = referee("check", "bot", "--junit", "out.xml", *MIXED, status=1).stdout
    assert [line[:4] for line in text.splitlines()[:3]] == ["pass", "skip", "FAIL"]
    assert text.endswith("1 passed, 1 failed, 1 skipped\n")
    assert "out of cheese \\x1b[31m<&>" in text
    assert "\x1b" not in text

    lines = json_lines(referee("check", "bot", "--json", *MIXED, status=1).stdout)
    assert [line["verdict"] for line in lines] == ["pass", "skipped", "fail"]
    assert lines[2]["cites"] == "protocol.md#bot-commands"
    assert lines[2]["commands"][-1].endswith("genmove 1")

    suite = ElementTree.parse("out.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert [[child.tag for child in case] for case in suite] == [[], ["skipped"], ["failure"]]
    assert "<&>" in suite[2][0].text


def test_run_that_checked_nothing_is_no_pass(here):
    done = referee("check", "bot", "--junit", "x.xml", "--case", "bot/receipt", "--", *bot("minimal"), status=1)
    assert "nothing was checked" in done.stdout
    assert ElementTree.parse("x.xml").find("testsuite").get("failures") == "1"


def test_program_that_exits_at_once_fails_one_case_and_the_rest_is_skipped():
    lines = json_lines(referee("check", "rules", "--json", "--", "sh", "-c", "echo no >&2; exit 3", status=1).stdout)
    assert (lines[0]["verdict"], lines[0]["stderr"]) == ("fail", "no")
    assert "exited with status 3" in lines[0]["reason"]
    assert {line["verdict"] for line in lines[1:]} == {"skipped"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bot"], "Missing argument"),
        (["bot", "no-such-program"], "no such command"),
        (["bot", "human"], "give the command"),
        (["rules", "--", "no-such-program", "x"], "cannot run 'no-such-program': no such command"),
        (["rules", "--", "cat", "{endpoint}"], "use check server"),
        (["bot", "--game", "arctia", "cat"], "did you mean 'arktia'"),
        (["bot", "--case", "framing/tab", "cat"], "did you mean 'framing/tabs'"),
        (["bot", "--timeout", "nan", "cat"], "timeout must be from"),
        (["rules", "--rounds", "0", "cat"], "rounds must be from"),
        (["bot", "--junit", "missing/out.xml", "cat"], "cannot write missing/out.xml"),
        (["server", "nowhere"], "tcp://HOST:PORT"),
        (["server", "ipc://unused", "--server-key", "short"], "40 characters"),
        (["server", "ipc://unused", "--entrant", "alone"], "two or more entrants"),
    ],
)
def test_wrong_usage_is_refused_in_one_line(here, arguments, message):
    assert message in refusal("check", *arguments)


def test_checker_that_is_terminated_leaves_no_process(here):
    command = [*REFEREE, "check", "bot", "--", "sh", "-c", "trap '' TERM; echo $$ > pid; exec sleep 600"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as checker:
        pid = wait_for(lambda: os.path.exists("pid") and (here / "pid").read_text().strip())
        checker.send_signal(signal.SIGTERM)

    def state():
        return subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()

    wait_for(lambda: state()[:1] in ("", "Z"))
