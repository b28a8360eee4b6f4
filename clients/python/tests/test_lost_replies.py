"""A write takes effect, and its reply never arrives."""

import pytest

from conftest import Connect
from kidoku import Kidoku, NoReplyError, OutcomeUnknownError, reply_of
from relay import Relay


@pytest.fixture
def kidoku(connect: Connect, relay: Relay) -> Kidoku:
    return connect(relay.url)


def test_a_send_is_one_message(kidoku: Kidoku, relay: Relay, chat: str) -> None:
    relay.drops_next_reply = True
    assert reply_of(kidoku.send_message(chat, sender="alice")).status == 200
    assert kidoku.get_chat(chat)["message_count"] == 1


def test_a_purchase_and_a_restock_count_once(kidoku: Kidoku, relay: Relay, name: str) -> None:
    kidoku.put_item(name, stock=5)
    relay.drops_next_reply = True
    assert reply_of(kidoku.create_request(user="alice", item=name, wait=10)).status == 200
    relay.drops_next_reply = True
    item = kidoku.restock_item(name, quantity=10)
    assert (item["stock"], item["held"]) == (15, 1)


def test_a_batch_sends_each_message_once(kidoku: Kidoku, relay: Relay, chat: str) -> None:
    path = f"/v1/chats/{chat}/messages"
    relay.drops_next_reply = True
    batch = kidoku.batch(
        requests=[{"method": "POST", "path": path, "body": {"sender": "alice"}}] * 2
    )
    assert [response["status"] for response in batch["responses"]] == [200, 200]
    assert kidoku.get_chat(chat)["message_count"] == 2


def test_a_batch_does_not_clear_its_own_message(kidoku: Kidoku, relay: Relay, chat: str) -> None:
    path = f"/v1/chats/{chat}"
    relay.drops_next_reply = True
    with pytest.raises(NoReplyError) as caught:
        kidoku.batch(
            requests=[
                {"method": "DELETE", "path": path},
                {"method": "PUT", "path": path, "body": {"members": ["alice"]}},
                {"method": "POST", "path": f"{path}/messages", "body": {"sender": "alice"}},
            ]
        )
    assert caught.value.outcome_unknown
    assert len(list(kidoku.messages_after(chat))) == 1


def test_a_conditional_write_is_not_called_refused(kidoku: Kidoku, relay: Relay, chat: str) -> None:
    etag = reply_of(kidoku.get_chat(chat)).etag
    relay.drops_next_reply = True
    with pytest.raises(OutcomeUnknownError):
        kidoku.update_chat(chat, meta={"count": 1}, if_match=etag)
    assert kidoku.get_chat(chat)["meta"] == {"count": 1}


def test_stock_is_not_set_twice(kidoku: Kidoku, relay: Relay, name: str) -> None:
    relay.drops_next_reply = True
    with pytest.raises(NoReplyError) as caught:
        kidoku.put_item(name, stock=5)
    assert caught.value.outcome_unknown
    assert kidoku.get_item(name)["stock"] == 5


def test_a_proxy_that_hangs_is_left(
    connect: Connect, relay: Relay, proxies: list[str], chat: str
) -> None:
    relay.is_silent = True
    kidoku = connect([relay.url, proxies[1]], attempt_timeout=0.5)
    assert reply_of(kidoku.send_message(chat, sender="alice")).proxy == proxies[1]
