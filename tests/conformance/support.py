"""Running a check in this process, against a real one."""

import sys
from contextlib import closing

from conformance.settings import Settings
from tests.support import ROOT

PATIENT = 60
"""Seconds for a reply that does come, on a loaded machine."""


def engine(fault):
    start = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from tests.conformance.mutants.engine import main"
    return [sys.executable, "-P", "-c", f"{start}; main({fault!r})"]


def bot(fault, *, zeromq=False):
    script = str(ROOT / "tests/conformance/mutants/bot.py")
    return [sys.executable, script, fault, "{endpoint}"] if zeromq else [sys.executable, "-IS", script, fault]


def settings(*cases, timeout=PATIENT, **others):
    return Settings(cases=cases, timeout=timeout, **others)


def run(suite, wanted=lambda case: True):
    """The verdicts, by the names of their cases."""
    with closing(suite):
        return {case.name: suite.run(case) for case in suite.cases() if wanted(case)}


def failures(verdicts):
    return {name: verdict.reason for name, verdict in verdicts.items() if verdict.outcome == "fail"}
