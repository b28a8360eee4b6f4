import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from conftest import Connect
from kidoku import AsyncKidoku, Kidoku, errors, reply_of
from kidoku._policy.tokens import HEADER_BYTES
from servers import is_ready, until


@pytest.fixture
def cut_link(proxies: list[str]) -> Iterator[None]:
    with Kidoku(proxies[0]) as tokyo, Kidoku(proxies[1]) as osaka:
        tokyo.set_link(state="cut")
        until(lambda: osaka.get_status()["link"]["state"] == "down")
        yield
        tokyo.set_link(state="up")
        until(lambda: osaka.get_status()["link"]["state"] == "up" and all(map(is_ready, proxies)))


@pytest.mark.usefixtures("cut_link")
def test_a_saved_token_finds_its_writes_or_says_that_it_did_not(
    connect: Connect, proxies: list[str], name: str
) -> None:
    chat, alice = f"dm:alice,{name}", connect(proxies[0]).session()
    alice.send_message(chat, sender="alice")

    either = connect(proxies[::-1]).session(alice.token).get_chat(chat)
    assert (either["message_count"], reply_of(either).proxy) == (1, proxies[0])

    osaka = connect(proxies[1]).session(alice.token)
    with pytest.raises(errors.TokenNotReachedError):
        osaka.get_chat(chat, stale=False, timeout=2)
    without = osaka.get_chat(chat)
    assert (without["message_count"], reply_of(without).stale) == (0, True)


def test_a_token_from_many_calls_is_merged_by_the_next(kidoku: Kidoku, chat: str) -> None:
    def send(_: int) -> str:
        session = kidoku.session()
        session.send_message(chat, sender="alice")
        return session.token

    with ThreadPoolExecutor(4) as threads:
        session = kidoku.session(",".join(threads.map(send, range(4))))
    assert session.get_chat(chat)["message_count"] == 4
    assert "," not in session.token


def test_thousands_of_calls_at_once_lose_no_token_and_fit_the_header() -> None:
    """The tokens of this server spell out the writes that they cover, so none can go unnoticed."""
    covers: dict[str, frozenset[int]] = {}
    writes = iter(range(10_000))
    reads: list[frozenset[int]] = []
    merges = 0

    async def answer(request: httpx.Request) -> httpx.Response:
        nonlocal merges
        header = request.headers.get("Kidoku-Token", "")
        assert len(header) <= HEADER_BYTES
        seen = frozenset().union(*(covers[token] for token in header.split(",") if token))
        await asyncio.sleep(0)
        if request.method == "POST":
            seen |= {next(writes)}
        elif request.url.path == "/v1/chats/lunch":
            reads.append(seen)
        else:
            merges += 1
        covers[token := f"{len(covers):055}"] = seen
        return httpx.Response(200, json={}, headers={"Kidoku-Token": token})

    async def main() -> None:
        async with httpx.AsyncClient(transport=httpx.MockTransport(answer)) as http:
            kidoku = AsyncKidoku("http://127.0.0.1", http_client=http)
            await asyncio.gather(*(kidoku.send_message("lunch", sender="a") for _ in range(2000)))
            await asyncio.gather(*(kidoku.get_chat("lunch") for _ in range(50)))

    asyncio.run(main())
    assert set(reads) == {frozenset(range(2000))}
    assert 0 < merges < 20


def test_the_server_merges_more_tokens_than_a_header_holds(kidoku: Kidoku, chat: str) -> None:
    listener = kidoku.session()
    send = {"sender": "alice"}
    with listener.stream_events(chat=chat) as events:
        path = f"/v1/chats/{chat}/messages"
        kidoku.batch(requests=[{"method": "POST", "path": path, "body": send}] * 400)
        tokens = {next(events)["token"] for _ in range(400)}
    assert len(listener.token) < HEADER_BYTES + 100 < len(",".join(tokens))
    assert kidoku.session(",".join(tokens)).get_chat(chat)["message_count"] == 400
