from tests.daemon.conftest import serve  # noqa: F401
