import subprocess
import sys

from tests.conformance.support import bot


def run_pytest(folder, source):
    (folder / "test_mine.py").write_text(f"import sys\nimport pytest\n{source}")
    command = [sys.executable, "-m", "pytest", "-v", "--strict-markers", "-p", "no:hypothesispytest"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=180)


def marked(name, *arguments, body="referee_case()", **keywords):
    return f"@pytest.mark.referee_check(*{arguments!r}, **{keywords!r})\ndef test_{name}(referee_case):\n    {body}\n"


def test_each_case_is_a_test_of_its_own(tmp_path):
    source = marked("bot", "bot", bot("entropy-not-hex"), cases=["framing/ids", "framing/frame-*", "bot/entropy"])
    source += marked("idle", "bot", bot("minimal"), cases="bot/receipt")
    source += marked("forgetful", "bot", bot("none"), cases="framing/ids", body="pass")
    done = run_pytest(tmp_path, source)
    assert done.returncode == 1
    for expected in [
        "test_bot[framing/ids] PASSED",
        "test_bot[framing/frame-ends-command] SKIPPED",
        "test_bot[bot/entropy] FAILED",
        "to reproduce, send:",
        "test_idle[bot/receipt] FAILED",
        "nothing was checked",
        "did not call referee_case()",
    ]:
        assert expected in done.stdout


def test_wrong_marker_is_explained_without_a_traceback(tmp_path):
    output = run_pytest(tmp_path, marked("x", "bots", "cat")).stdout
    assert "did you mean 'bot'?" in output
    assert "Traceback" not in output


def test_suite_that_does_not_use_it_imports_nothing_more(tmp_path):
    heavy = "{'zmq', 'typer', 'referee', 'protocol', 'conformance.suite'}"
    body = f"assert 'conformance.pytest_plugin' in sys.modules and not {heavy} & set(sys.modules)"
    done = run_pytest(tmp_path, f"def test_light():\n    {body}\n")
    assert done.returncode == 0, done.stdout
