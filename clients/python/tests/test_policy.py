"""The rules for retries, failover and stale tokens, without I/O."""

import json
from typing import Any

import httpx
import pytest

from kidoku import KidokuError, NoReplyError, errors, reply_of
from kidoku._generated import operations
from kidoku._policy.call import Call
from kidoku._policy.paging import by_cursor
from script import Script, lost, ok, problem, refused

READ = Call(operations.GET_CHAT, ("lunch",))
SEND = Call(operations.SEND_MESSAGE, ("lunch",), body={"sender": "alice"})
SET_STOCK = Call(operations.PUT_ITEM, ("cap",), body={"stock": 5})


def stuck() -> httpx.Response:
    return problem(503, "token_not_reached", 1, stale=True)


def test_all_attempts_share_one_key_and_the_next_call_has_another() -> None:
    script = Script("ab", [lost(), problem(503, "unavailable"), httpx.Response(502), ok(), ok()])
    script.call(SEND)
    script.call(SEND)
    *first, second = script.sent("Idempotency-Key")
    assert first == [first[0]] * 4
    assert None is not first[0] != second


def test_a_message_with_its_own_id_gets_no_key() -> None:
    script = Script("a", [ok()])
    script.call(Call(operations.SEND_MESSAGE, ("lunch",), body={"sender": "alice", "id": 7}))
    assert script.sent("Idempotency-Key") == [None]


def test_the_next_proxy_is_tried_at_once_and_then_kept() -> None:
    script = Script("abc", [refused(), problem(503, "unavailable", 1), ok(), ok()])
    script.call(READ)
    script.call(READ)
    assert (script.route, script.pauses) == ("abcc", [])


def test_a_503_sends_no_other_call_to_a_dead_proxy() -> None:
    script = Script("ab", [problem(503, "home_unreachable", 1), refused(), ok()], timeout=0.5)
    with pytest.raises(errors.HomeUnreachableError):
        script.call(Call(operations.CONFIRM_ORDER, ("order",)))
    script.call(READ)
    assert script.route == "aba"


def test_pauses_double_up_to_a_limit_and_end_within_the_deadline() -> None:
    script = Script("a", [refused() for _ in range(99)], timeout=10)
    with pytest.raises(NoReplyError) as caught:
        script.call(SEND)
    for count, pause in enumerate(script.pauses):
        longest = min(0.1 * 2**count, 2)
        assert longest / 2 <= pause <= longest
    assert 8 <= script.now < 10
    assert not caught.value.outcome_unknown


def test_a_429_is_waited_out_at_the_same_proxy() -> None:
    script = Script("ab", [problem(429, "throttled", 3), ok()])
    script.call(SEND)
    assert script.route == "aa"
    assert 3 <= script.now <= 3.1


def test_a_retry_after_past_the_deadline_raises_at_once() -> None:
    script = Script("ab", [problem(429, "throttled", 3600)])
    with pytest.raises(errors.ThrottledError) as caught:
        script.call(SEND)
    assert (script.now, caught.value.retry_after, caught.value.outcome_unknown) == (0, 3600, False)


def test_an_error_after_a_lost_reply_says_so_and_has_the_key() -> None:
    script = Script("a", [lost(), problem(403, "banned")])
    with pytest.raises(errors.BannedError) as caught:
        script.call(SEND)
    assert caught.value.outcome_unknown
    assert script.sent("Idempotency-Key")[0] == f'"{caught.value.idempotency_key}"'


def test_a_wait_adds_to_the_timeout_and_is_not_begun_again() -> None:
    script = Script("a", [problem(429, "throttled", 4), ok()], timeout=1)
    script.call(Call(operations.CREATE_REQUEST, body={}, wait=10))
    waits = [float(str(prefer).removeprefix("wait=")) for prefer in script.sent("Prefer")]
    assert waits == pytest.approx([10, 6], abs=0.11)


def test_stock_is_set_again_only_if_it_certainly_was_not() -> None:
    script = Script("ab", [refused(), problem(503, "unavailable")])
    with pytest.raises(errors.UnavailableError) as caught:
        script.call(SET_STOCK)
    assert (script.route, caught.value.outcome_unknown) == ("ab", True)


def test_a_call_about_one_datacenter_goes_only_to_the_first_proxy() -> None:
    script = Script("ab", [refused(), ok(), refused()])
    script.call(READ)
    with pytest.raises(NoReplyError):
        script.call(Call(operations.RUN_DRILL))
    assert script.route == "aba"


def test_dismissing_a_conflict_survives_a_lost_reply() -> None:
    script = Script("a", [lost(), problem(404, "not_found"), problem(404, "not_found")])
    dismiss = Call(operations.DISMISS_CONFLICT, ("id",))
    script.call(dismiss)
    with pytest.raises(errors.NotFoundError):
        script.call(dismiss)


def test_a_claim_stays_with_its_proxy_for_half_of_its_time() -> None:
    script = Script("ab", [*(problem(503, "unavailable", 1) for _ in range(3)), ok()], timeout=4)
    script.call(Call(operations.CLAIM_REQUESTS, body={}))
    assert script.route == "aaab"


def test_a_batch_keys_only_the_calls_that_lack_one() -> None:
    send = {"method": "POST", "path": "/v1/chats/a/messages", "body": {"sender": "alice"}}
    own = {**send, "headers": {"idempotency-key": "mine"}}
    requests = [send, own, {"method": "GET", "path": "/v1/chats/a/messages"}, send]
    script = Script("a", [ok()])
    script.call(Call(operations.BATCH, body={"requests": requests}, idempotency_key="k"))
    sent = json.loads(script.requests[0].content)["requests"]
    keys = [list(request.get("headers", {}).values()) for request in sent]
    assert keys == [['"k:0"'], ["mine"], [], ['"k:3"']]
    assert "headers" not in send


@pytest.mark.parametrize("unsafe", [{"body": {"on_hand": 3}}, {"headers": {"If-Match": '"x"'}}])
def test_a_batch_is_no_more_repeatable_than_its_calls(unsafe: dict[str, Any]) -> None:
    requests = [{"method": "PUT", "path": "/v1/items/cap", **unsafe}]
    with pytest.raises(NoReplyError) as caught:
        Script("ab", [lost()]).call(Call(operations.BATCH, body={"requests": requests}))
    assert caught.value.outcome_unknown


def test_missing_writes_are_sought_at_the_other_proxy_first() -> None:
    script = Script("ab", [stuck(), ok()])
    script.call(READ)
    assert (script.route, script.sent("Prefer")) == ("ab", [None, None])


def test_writes_that_no_proxy_has_are_done_without_for_a_while() -> None:
    script = Script("ab", [stuck(), refused(), ok(Preference_Applied="stale"), ok(), ok()])
    assert reply_of(script.call(READ)).stale
    script.call(READ)
    script.now += 31
    script.call(READ)
    assert (script.route, script.sent("Prefer")) == ("abaaa", [None, None, "stale", "stale", None])


def test_while_answers_stay_stale_only_one_call_searches_again() -> None:
    stale = [ok(Preference_Applied="stale") for _ in range(2)]
    script = Script("a", [stuck(), *stale, ok(), ok()])
    for now in (0, 29, 31, 32):
        script.now = now
        script.call(READ)
    assert script.sent("Prefer") == [None, "stale", "stale", None, "stale"]


def test_stale_false_raises_instead() -> None:
    script = Script("a", [stuck() for _ in range(3)], stale=False, timeout=3)
    with pytest.raises(errors.TokenNotReachedError) as caught:
        script.call(SEND)
    assert set(script.sent("Prefer")) == {None}
    assert not caught.value.outcome_unknown


@pytest.mark.parametrize(
    "answer", [problem(409, "brand_new"), httpx.Response(404, text="<h1>"), httpx.Response(200)]
)
def test_an_unknown_code_or_a_foreign_reply_gives_the_base_error(answer: httpx.Response) -> None:
    with pytest.raises(KidokuError) as caught:
        Script("a", [answer]).call(READ)
    assert type(caught.value) is KidokuError


def test_a_list_goes_past_an_empty_page() -> None:
    pages = [{"chats": [1], "next": "x"}, {"chats": [], "next": "y"}, {"chats": [2], "next": None}]
    script = Script("a", [ok(page) for page in pages])
    script.run(by_cursor(script.session, Call(operations.LIST_CHATS)).rows())
    assert script.emitted == [1, 2]
    assert [request.url.params.get("cursor") for request in script.requests] == [None, "x", "y"]
