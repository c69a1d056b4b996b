import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from referee.records import keys
from referee.records.keys import SigningKey, VerifierKey, load_key
from tests.records.support import KEY, OTHER_KEY, contents
from tests.support import match, referee, refusal


def test_key_is_made_on_first_use_for_its_owner_alone(here, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(here / "data"))
    match("arktia", "random", "random", "--max-moves", 2, umask=0)
    (path,) = (here / "data/ice-referee").iterdir()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
    secret = path.read_bytes().strip()[-44:]
    assert not any(secret in data for data in contents(here / "results").values())
    verifier = referee("key").stdout.strip()
    assert "the key that you gave" in referee("verify", "results", "--key", verifier).stdout


def test_key_inside_the_output_folder_is_refused(here):
    (here / "results").mkdir()
    (here / "link").symlink_to("results")
    for path in ("results/key", "link/deep/key"):
        assert "must be outside the output folder" in refusal("match", "arktia", "random", "random", "--key-file", path)
    assert contents(here / "results") == {}


@pytest.mark.parametrize(
    "data",
    [b"", b"\xff\x00", KEY.private_text()[:-1].encode(), KEY.private_text()[:-1].encode() + b"A", b"x" * 5000],
    ids=["empty", "binary", "cut", "changed", "large"],
)
def test_damaged_key_file_is_refused_and_kept(here, data):
    (here / "key").write_bytes(data)
    line = refusal("key", "--key-file", "key")
    assert "is not a signing key" in line or "Larger than the limit" in line
    assert KEY.private_text()[-30:-1] not in line
    assert (here / "key").read_bytes() == data


def test_key_file_survives_an_editor(tmp_path):
    (tmp_path / "key").write_bytes(f"{KEY.private_text()}\r\n".encode("utf-16"))
    assert load_key(tmp_path / "key").verifier == KEY.verifier


def test_processes_that_start_at_once_agree_on_the_key(here):
    def run(_):
        return referee("key", "--key-file", "new/key").stdout

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(run, range(4)))) == 1
    assert os.listdir("new") == ["key"]


def test_loser_of_the_race_takes_the_winners_key(tmp_path, monkeypatch):
    def write_and_lose(*arguments, real=keys.write_synced):
        real(*arguments)
        (tmp_path / "key").write_text(KEY.private_text())

    monkeypatch.setattr(keys, "write_synced", write_and_lose)
    assert load_key(tmp_path / "key").verifier == KEY.verifier
    assert os.listdir(tmp_path) == ["key"]


def test_keys_round_trip_as_text():
    for number in range(64):  # Some of these have a plus sign in their base64.
        key = SigningKey(bytes([number]) * 32)
        assert SigningKey.parse(key.private_text()).verifier == VerifierKey.parse(str(key.verifier)) == key.verifier


def test_any_changed_character_of_a_verifier_key_is_noticed():
    text = str(KEY.verifier)
    for at, letter in enumerate(text):
        with pytest.raises(ValueError):
            VerifierKey.parse(text[:at] + ("b" if letter == "a" else "a") + text[at + 1 :])


def test_derived_secrets_depend_on_the_key_and_the_purpose():
    assert len({KEY.derive("a"), KEY.derive("b"), OTHER_KEY.derive("a")}) == 3
