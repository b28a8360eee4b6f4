"""Bursts, cancellation and closing: what becomes of a client's connections."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from conftest import Connect
from kidoku import AsyncKidoku, ClosedError, Kidoku
from kidoku._policy.effects import Gate
from kidoku._policy.pool import Pool
from relay import Relay
from servers import until


def test_no_two_requests_share_a_client_and_few_are_kept() -> None:
    pool = Pool(httpx.Client, None)
    lent = [pool.take() for _ in range(Gate.CALLS.value + 5)]
    assert len(set(lent)) == len(lent)
    assert [spare for http in lent for spare in pool.give_back(http)] == lent[-5:]
    assert pool.take() is lent[-6]
    assert pool.close() == lent[:-6]
    assert pool.give_back(lent[-6]) == [lent[-6]]


def test_a_burst_reuses_its_connections(relay: Relay, name: str) -> None:
    async def main() -> None:
        async with AsyncKidoku(relay.url, attempt_timeout=60, timeout=60) as kidoku:
            await asyncio.gather(*(kidoku.get_unread(name) for _ in range(300)))

    asyncio.run(main())
    assert 1 < relay.connections < 2 * Gate.CALLS.value


def test_cancelled_calls_give_their_turns_back(relay: Relay, name: str) -> None:
    async def main() -> None:
        async with AsyncKidoku(relay.url, attempt_timeout=60) as kidoku:
            relay.is_silent = True
            burst = asyncio.gather(*(kidoku.get_unread(name) for _ in range(150)))
            await asyncio.to_thread(until, lambda: relay.requests >= Gate.CALLS.value)
            burst.cancel()
            with pytest.raises(asyncio.CancelledError):
                await burst
            relay.is_silent = False
            assert (await kidoku.get_unread(name))["unread"] == 0

    asyncio.run(main())


def test_closing_the_client_wakes_a_stream(kidoku: Kidoku, name: str) -> None:
    listener = kidoku.session()
    with ThreadPoolExecutor() as threads, listener.stream_events(user=name) as events:
        reader = threads.submit(list, events)
        kidoku.session().send_message(f"dm:alice,{name}", sender="alice")
        until(lambda: listener.token)
        kidoku.close()
        # Sooner than the next `cursor` event would wake it.
        assert isinstance(reader.exception(timeout=10), ClosedError)


def test_a_write_that_closing_cuts_short_has_its_key(connect: Connect, relay: Relay) -> None:
    relay.is_silent = True
    kidoku = connect(relay.url, attempt_timeout=1)
    with ThreadPoolExecutor() as threads:
        send = threads.submit(kidoku.send_message, "lunch", sender="alice")
        until(lambda: relay.requests)
        kidoku.close()
        error = send.exception()
    assert isinstance(error, ClosedError)
    assert error.outcome_unknown
    assert error.idempotency_key


def test_your_own_http_client_is_used_and_left_open(proxies: list[str], name: str) -> None:
    seen: list[httpx.Request] = []
    with httpx.Client(event_hooks={"request": [seen.append]}) as http:
        with Kidoku(proxies[0], http_client=http) as kidoku:
            kidoku.get_unread(name)
        assert seen
        assert not http.is_closed
