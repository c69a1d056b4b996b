import fcntl
import gc
import os
import subprocess
from contextlib import ExitStack, closing

import pytest
from hypothesis import HealthCheck, settings

from tests import warm
from tests.warm import client

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_configure(config):
    # Unbuffered output would hide a missing flush, and with no bytecode every child would start slowly.
    for name in [name for name in os.environ if name.startswith(("REFEREE_", "PYTHONUNBUFFERED", "PYTHONDONTWRITE"))]:
        del os.environ[name]
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its idle threads spin, and no test has work for them.
    os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"  # No JVM here runs for long.
    gc.set_threshold(50_000)  # At the usual 700, collecting takes a twentieth of the time.
    if not hasattr(config, "workerinput"):
        stack = ExitStack()
        stack.enter_context(warm.serving())
        config.add_cleanup(stack.close)
    client.remember_environment()
    client.fork_what_the_product_starts()


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Keeps the default key and the bots' logs of every test out of the user's own folders."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(home / "data"))
        patch.setenv("XDG_STATE_HOME", str(home / "state"))
        yield home


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def real_children(monkeypatch):
    """What the product starts from this process is not forked from a warm server."""
    monkeypatch.setattr(subprocess, "Popen", subprocess.Popen.__base__)


@pytest.fixture
def world(here):
    """A referee in this process, with a clock that the test moves."""
    from tests.play.support import World

    with closing(World()) as made:
        yield made


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Many tests wait for a clock or for another process, so it takes more workers than cores to keep these busy."""
    if "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ:
        return None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores + 3


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """In a fresh checkout, one worker compiles a module and all that it imports, and the others load its bytecode."""
    if not isinstance(collector, pytest.Module):
        return (yield)
    with collector.path.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        return (yield)


def pytest_collection_modifyitems(items):
    """Workers steal from the end of the row. At its start, the viewer's tests stay with one, and need one browser."""
    items.sort(key=lambda item: item.path.parent.name != "view")


def pytest_collection_finish():
    """What has been imported stays, so the garbage collector need not walk it again and again."""
    gc.freeze()


def pytest_sessionfinish(session):
    """With NO_SKIPS set, as in CI, a skipped test fails the run, unless it is marked `may_skip`."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    skipped = reporter.stats.get("skipped", []) if reporter else []
    if os.environ.get("NO_SKIPS") and any("may_skip" not in report.keywords for report in skipped):
        reporter.write_line("\nNO_SKIPS is set, and a test was skipped", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
