import pickle
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pytest

from conftest import Connect
from kidoku import AsyncKidoku, Kidoku, errors, reply_of
from servers import dev


def test_every_operation_has_a_method(kidoku: Kidoku) -> None:
    paths = kidoku.get_openapi()["paths"]
    names = [route["operationId"] for routes in paths.values() for route in routes.values()]
    assert len(names) > 90
    assert [it for it in names if not (hasattr(Kidoku, it) and hasattr(AsyncKidoku, it))] == []


@pytest.mark.parametrize("odd", [".", "..", "a/../b", "%2E", "?x=1#y", "既読 👍+", '"q\\"'])
def test_any_name_arrives_as_it_is(kidoku: Kidoku, name: str, odd: str) -> None:
    assert kidoku.put_chat(odd, members=[odd, name])["chat"] == odd
    sent = kidoku.send_message(odd, sender=name, idempotency_key=f" {odd}", source=odd)
    assert sent["key"] == f" {odd}"
    assert kidoku.get_message(odd, sent["id"], for_=odd)["id"] == sent["id"]
    kidoku.remove_member(odd, odd)
    assert kidoku.get_member(odd, name)["user"] == name


def test_a_source_is_the_same_name_in_a_header_and_a_path(kidoku: Kidoku, name: str) -> None:
    source = f"端末/{name}"
    kidoku.put_item(name, stock=1)
    kidoku.block_source(source)
    with pytest.raises(errors.ThrottledError) as caught:
        kidoku.session(source=source).create_request(user="alice", item=name)
    assert caught.value.retry_after == 3600


def test_large_ids_stay_exact(kidoku: Kidoku, chat: str) -> None:
    id = 2**63 - 1
    kidoku.send_message(chat, sender="alice", id=id, body={"n": 2**53 + 1})
    message = kidoku.get_message(chat, id)
    assert (message["id"], message["body"]) == (str(id), {"n": 2**53 + 1})


def test_times_and_cut_text_can_be_sent(kidoku: Kidoku, chat: str) -> None:
    at = datetime(2020, 1, 2, tzinfo=UTC)
    message = kidoku.send_message(chat, sender="alice", body="既\ud83d", sent_at=at)
    assert (message["body"], datetime.fromisoformat(message["sent_at"])) == ("既\ufffd", at)


def test_none_clears_and_omission_keeps(kidoku: Kidoku, name: str) -> None:
    kidoku.put_item(name, stock=1, limit_per_user=2, rate=5)
    item = kidoku.put_item(name, rate=None)
    assert (item["limit_per_user"], item["rate"]) == (2, None)


def test_a_reply_has_its_status_and_etag(kidoku: Kidoku, chat: str) -> None:
    sends = [kidoku.send_message(chat, sender="alice", idempotency_key="k") for _ in range(2)]
    assert [reply_of(send).status for send in sends] == [201, 200]
    assert pickle.loads(pickle.dumps(sends[0])) == sends[0]
    etag = reply_of(kidoku.get_chat(chat)).etag
    kidoku.update_chat(chat, meta={"a": 1}, if_match=etag)
    with pytest.raises(errors.PreconditionFailedError):
        kidoku.update_chat(chat, meta={"a": 2}, if_match=etag)


def test_options_come_from_the_session_unless_the_call_has_them(kidoku: Kidoku, chat: str) -> None:
    session = kidoku.session(consistency="fresh", headers={"X-Request-Id": "r1"})
    headers = reply_of(session.get_chat(chat)).headers
    assert (headers["Kidoku-Cache"], headers["X-Request-Id"]) == ("bypass", "r1")
    assert (
        reply_of(session.get_chat(chat, consistency="cached")).headers["Kidoku-Cache"] != "bypass"
    )


def test_an_error_has_its_problem(kidoku: Kidoku, name: str) -> None:
    with pytest.raises(errors.LinesNotHeldError) as caught:
        kidoku.put_order(name, user="alice", requests=["0" * 32])
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.code) == (409, "lines_not_held")
    assert error.problem["requests"] == ["0" * 32]


def test_lists_and_history_are_iterators(kidoku: Kidoku, chat: str, name: str) -> None:
    ids = [kidoku.send_message(chat, sender="alice", id=id)["id"] for id in range(1, 6)]
    assert [it["id"] for it in kidoku.messages_after(chat, limit=2)] == ids
    assert [it["id"] for it in kidoku.messages_after(chat, 2, limit=1)] == ids[2:]
    assert [it["id"] for it in kidoku.messages_before(chat, limit=2)] == ids[::-1]
    assert [it["id"] for it in kidoku.messages_before(chat, 3, limit=1)] == ["2", "1"]
    reply = kidoku.send_reply(chat, 1, sender=name)
    assert [it["id"] for it in kidoku.messages_before(chat, root=1)] == [reply["id"]]

    members = kidoku.list_members(chat, limit=1)
    assert {member["user"] for member in members} == {"alice", name}
    assert next(members.pages()) == members.page()
    rest = kidoku.list_members(chat, cursor=members.page()["next"])
    assert len(list(rest)) == 1


def test_replies_that_are_not_json(kidoku: Kidoku, chat: str) -> None:
    assert "kidoku_" in kidoku.get_metrics()
    with kidoku.download_backup() as chunks:
        assert b"".join(chunks)


def test_one_client_serves_many_threads(kidoku: Kidoku, chat: str) -> None:
    def send_and_read(number: int) -> Any:
        sent = kidoku.send_message(chat, sender="alice", body=number)
        return kidoku.get_message(chat, sent["id"])["body"]

    with ThreadPoolExecutor(16) as threads:
        assert list(threads.map(send_and_read, range(64))) == list(range(64))


def test_bad_input_is_named(kidoku: Kidoku) -> None:
    loose: Any = kidoku
    mistakes: dict[str, Callable[[], object]] = {
        "`user` must not be empty": lambda: kidoku.remove_member("lunch", ""),
        "`chat` must be a string": lambda: loose.delete_chat(None),
        "'sendr'": lambda: loose.send_message("lunch", sender="alice", sendr="alice"),
        "Kidoku-Source": lambda: kidoku.get_chat("lunch", source="a\r\nb"),
        "time zone": lambda: kidoku.put_item("cap", opens_at=datetime(2040, 1, 1)),
        "`idempotency_key` must": lambda: loose.send_message("a", sender="a", idempotency_key=7),
        "Kidoku-Source must be a string": lambda: loose.get_chat("lunch", source=7),
        "`stale`": lambda: loose.get_chat("lunch", stale="no"),
        "name of a header": lambda: kidoku.get_chat("lunch", headers={"a b": "c"}),
        "with `idempotency_key`": lambda: kidoku.session(headers={"Idempotency-key": "k"}),
        "needs a `method`": lambda: loose.batch(requests=[{"path": "/v1/chats"}]),
        "not 'http://a:1,http://b:2'": lambda: Kidoku("http://a:1,http://b:2"),
        "`timeout`": lambda: kidoku.get_chat("lunch", timeout=0),
        "`token`": lambda: kidoku.session("a\nb"),
        "looks like http://": lambda: Kidoku("127.0.0.1:7700"),
        "at least one proxy": lambda: Kidoku([]),
    }
    for complaint, call in mistakes.items():
        with pytest.raises((TypeError, ValueError), match=re.escape(complaint)):
            call()


def test_the_key_is_sent_and_never_shown(connect: Connect, tmp_path: Path) -> None:
    key = "a-key-that-only-this-test-knows"
    with dev(tmp_path, "--set", f"auth.admin_key={key}") as proxies:
        assert connect(proxies, key=key).get_unread("bob")["unread"] == 0
        wrong = connect(proxies, key=key + "x")
        with pytest.raises(errors.UnauthorizedError) as refusal:
            wrong.get_unread("bob")
    with pytest.raises(ValueError, match="`key`") as complaint:
        connect(proxies, key=key + "\n")
    assert key not in repr([wrong, refusal.value, vars(refusal.value), complaint.value])
