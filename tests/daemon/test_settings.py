import socket
from pathlib import Path

import pytest

from referee.configuration import load_config
from referee.daemon.settings import Settings
from tests.support import ROOT, refusal

pytestmark = pytest.mark.usefixtures("here")

EXAMPLE = Path(__file__).parent / "settings-1.toml"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bnid = 1", "did you mean 'bind'"),
        ("[limits]\nconections = 5", "in [limits], unknown key 'conections': did you mean 'connections'"),
        ("[limits]\nidle = -1", "limits.idle should be greater"),
        ('[[games]]\ngame = "arktia"\nclok = "1"', "did you mean 'clock'"),
        ('[[games]]\ngame = "arktya"', "did you mean 'arktia'"),
        ('[[games]]\ngame = "arktia"\noptions = {players = 5}', "players must be 2, 3 or 4"),
        ('clock = "fast"', "such as 10+0.1"),
        ('announce = "at once"', "did you mean 'at-once'"),
        ('bots = ["gredy"]', "did you mean 'greedy'"),
        ('bind = "127.0.0.1:7400"', "tcp://HOST:PORT"),
        ('bind = "tcp://0.0.0.0:*"', "allow_unauthenticated"),
        ('tcp = "*:0"', "allow_unauthenticated"),
        ('entrants = "missing.json"', "referee entrants add"),
        ("bind = ", "not valid TOML"),
    ],
)
def test_wrong_setting_is_named_before_anything_is_opened(text, cause):
    Path("daemon.toml").write_text(text)
    assert cause in refusal("serve", "daemon.toml")
    assert not Path("results").exists()


@pytest.mark.parametrize("flag", ["--bind", "--tcp", "--metrics"])
def test_port_in_use_is_named(flag):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"{'tcp://' * (flag == '--bind')}127.0.0.1:{taken.getsockname()[1]}"
        assert "in use" in refusal("serve", "--bind", "tcp://127.0.0.1:*", flag, address)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_of_the_first_release_read_the_same_however_they_were_saved(encoding):
    Path("saved.toml").write_text(EXAMPLE.read_text(), encoding, newline="\r\n")
    settings = load_config(Path("saved.toml"), Settings)
    offers = [(offer.game.players, str(offer.clock), offer.max_moves) for offer in settings.offers()]
    assert offers == [(2, "60+1 s", 2000), (6, "5 s a decision", 1200)]


def test_example_in_the_manual_is_valid():
    Path("manual.toml").write_text((ROOT / "docs/daemon.md").read_text().split("```toml\n")[1].split("```")[0])
    assert len(load_config(Path("manual.toml"), Settings).offers()) == 2
