from contextlib import ExitStack, closing

import pytest

from tests.daemon.support import Daemon


@pytest.fixture
def serve(here):
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(closing(Daemon(*arguments, **options)))
