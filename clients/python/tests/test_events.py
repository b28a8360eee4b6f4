import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from httpx_sse import ServerSentEvent

from conftest import Connect
from kidoku import AsyncKidoku, Kidoku, NoReplyError, errors
from kidoku._policy.events import SILENCE, Subscription
from relay import Relay
from script import Script, ok, problem, refused
from servers import until


def test_a_stream_resumes_from_a_stored_id_in_the_other_datacenter(
    kidoku: Kidoku, connect: Connect, proxies: list[str], chat: str
) -> None:
    with kidoku.stream_events(chat=chat, types="message,reacted") as events:
        id = kidoku.send_message(chat, sender="alice")["id"]
        assert next(events).get("id") == id
    kidoku.add_reaction(chat, id, "a\u2028b", "alice")
    with connect(proxies[1]).stream_events(chat=chat, last_event_id=events.last_event_id) as later:
        assert next(later).get("reaction") == "a\u2028b"


def test_cart_events_give_their_token_to_the_session(kidoku: Kidoku, name: str) -> None:
    session = kidoku.session()
    with session.stream_cart_events(item=name) as events:
        kidoku.put_item(name, stock=3)
        event = next(events)
    assert (event["type"], event["stock"], event["token"]) == ("stock", 3, session.token)


def test_a_silent_stream_moves_on_and_misses_nothing(
    kidoku: Kidoku, connect: Connect, proxies: list[str], relay: Relay, chat: str
) -> None:
    with connect([relay.url, proxies[1]]).stream_events(
        chat=chat, types="message", silence=1
    ) as events:
        relay.is_silent = True
        id = kidoku.send_message(chat, sender="alice")["id"]
        assert next(events).get("id") == id


def test_a_bad_filter_raises_on_opening(kidoku: Kidoku) -> None:
    with pytest.raises(errors.InvalidRequestError, match="partition"):
        kidoku.stream_events(partition="9/4").open()


def test_an_outage_is_waited_out_but_a_410_raises() -> None:
    opening = ServerSentEvent("cursor", '{"type":"cursor"}', "id-1")
    outage = [refused() for _ in range(100)]
    script = Script("ab", [ok(), opening, None, *outage, problem(410, "cursor_expired")], timeout=1)
    with pytest.raises(errors.CursorExpiredError):
        script.run(Subscription(script.session, {}, None, SILENCE, {}).follow())
    assert script.sent("Last-Event-ID") == [None] + ["id-1"] * 101


def test_a_quiet_stream_outlasts_the_attempt_timeout(relay: Relay, name: str) -> None:
    """This rests on when httpx looks the read timeout up, so a change there must fail here."""

    async def main() -> None:
        async with (
            AsyncKidoku(relay.url, attempt_timeout=1) as kidoku,
            kidoku.stream_events(user=name) as events,
        ):
            before = relay.connections
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(events), 1.6)
            assert relay.connections == before

    asyncio.run(main())


def test_a_stream_that_failed_to_open_does_not_pass_for_open(
    connect: Connect, relay: Relay, name: str
) -> None:
    events = connect(relay.url).stream_events(user=name, timeout=0.2)
    relay.is_silent = True
    with pytest.raises(NoReplyError):
        events.open()
    with pytest.raises(NoReplyError):
        events.open()


def test_a_read_that_timed_out_does_not_end_a_stream(proxies: list[str], name: str) -> None:
    async def main() -> None:
        async with (
            AsyncKidoku(proxies) as kidoku,
            kidoku.stream_events(user=name) as events,
            kidoku.sync_device(name, live=True) as steps,
        ):
            assert (await anext(steps))["type"] == "cursor"
            for stream in (events, steps):
                with pytest.raises(TimeoutError):
                    await asyncio.wait_for(anext(stream), 0.05)
            sent = await kidoku.send_message(f"dm:alice,{name}", sender="alice")
            assert (await anext(events)).get("id") == sent["id"]
            assert (await anext(steps))["type"] == "row"

    asyncio.run(main())


def test_another_thread_can_close_a_stream(proxies: list[str], name: str) -> None:
    with Kidoku(proxies) as kidoku, ThreadPoolExecutor() as threads:
        listener = kidoku.session()
        events = listener.stream_events(user=name).open()
        reader = threads.submit(list, events)
        kidoku.send_message(f"dm:alice,{name}", sender="alice")
        until(lambda: listener.token)
        threads.submit(events.close).result(timeout=10)
        assert [event["type"] for event in reader.result()] == ["message"]
