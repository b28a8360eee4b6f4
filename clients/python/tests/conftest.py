from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from typing import Any, cast
from uuid import uuid4

import pytest
from anyio.from_thread import start_blocking_portal

from blocking import Blocking
from kidoku import AsyncKidoku, Kidoku
from relay import Relay
from servers import dev

Connect = Callable[..., Kidoku]


@pytest.fixture(scope="session")
def proxies(tmp_path_factory: pytest.TempPathFactory) -> Iterator[list[str]]:
    with dev(tmp_path_factory.mktemp("dev")) as urls:
        yield urls


@pytest.fixture(params=["sync", "async"])
def connect(request: pytest.FixtureRequest) -> Iterator[Connect]:
    """Makes clients. A test that uses it runs once with each half."""
    with start_blocking_portal() as portal, ExitStack() as clients:

        def make(*arguments: Any, **options: Any) -> Kidoku:
            if request.param == "sync":
                return clients.enter_context(Kidoku(*arguments, **options))
            client = Blocking(AsyncKidoku(*arguments, **options), portal)
            return clients.enter_context(cast(Kidoku, client))

        yield make


@pytest.fixture
def kidoku(connect: Connect, proxies: list[str]) -> Kidoku:
    return connect(proxies)


@pytest.fixture
def relay(proxies: list[str]) -> Iterator[Relay]:
    with closing(Relay(proxies[0])) as relay:
        yield relay


@pytest.fixture
def name() -> str:
    """For a chat, a user or an item that no other test has."""
    return uuid4().hex


@pytest.fixture
def chat(kidoku: Kidoku, name: str) -> str:
    """A group of Alice and the user `name`."""
    return kidoku.put_chat(f"chat-{name}", members=["alice", name])["chat"]
