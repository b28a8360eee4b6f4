import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any

import pytest

from conftest import Connect
from kidoku import AsyncKidoku, Failed, Kidoku, errors
from kidoku._policy.worker import Worker
from kidoku.types import Request
from relay import Relay
from script import Script, lost, ok, problem
from servers import until


def test_each_request_runs_once_and_ends_as_its_handler_says(kidoku: Kidoku, name: str) -> None:
    kidoku.put_item(name, executor="external")
    jobs = ["works", "declines", "crashes", "returns no JSON", "returns too much"]
    ids = [kidoku.create_request(user=job, item=name, timeout_seconds=60)["id"] for job in jobs]
    ran: list[str | None] = []
    stop = Event()

    def handle(request: Request) -> object:
        ran.append(job := request["user"])
        if len(ran) == len(jobs):
            stop.set()
        if job == "declines":
            raise Failed("no_seat", {"row": 3})
        if job == "crashes":
            raise OSError("the database went away")
        return {"works": {"seat": "A1"}, "returns too much": "x" * 70_000}.get(str(job), object())

    kidoku.work(handle, concurrency=2, stop=stop)
    assert sorted(map(str, ran)) == sorted(jobs)
    ends = [
        (it["status"], it.get("reason"), it.get("result")) for it in map(kidoku.get_request, ids)
    ]
    assert ends == [
        ("succeeded", None, {"seat": "A1"}),
        ("failed", "no_seat", {"row": 3}),
        ("in_doubt", "handler_raised", None),
        ("succeeded", None, None),
        ("succeeded", None, None),
    ]


def test_lost_replies_to_a_claim_and_a_report_lose_no_job(
    kidoku: Kidoku, connect: Connect, relay: Relay, name: str
) -> None:
    kidoku.put_item(name, executor="external")
    id = kidoku.create_request(user="alice", item=name, timeout_seconds=60)["id"]
    stop = Event()

    def handle(request: Request) -> str:
        relay.drops_next_reply = True
        stop.set()
        return request["id"]

    relay.drops_next_reply = True
    connect(relay.url).work(handle, stop=stop)
    assert (kidoku.get_request(id)["result"], relay.connections) == (id, 3)


def test_a_job_that_outlasts_its_lease_is_still_reported(kidoku: Kidoku, name: str) -> None:
    kidoku.put_item(name, executor="external")
    id = kidoku.create_request(user="alice", item=name, timeout_seconds=60)["id"]
    stop = Event()
    with ThreadPoolExecutor() as threads:
        worker = threads.submit(kidoku.work, lambda _: stop.wait(), lease_seconds=0.5, stop=stop)
        try:
            until(lambda: kidoku.get_request(id)["status"] == "in_doubt")
        finally:
            stop.set()
        worker.result()
    assert kidoku.get_request(id)["status"] == "succeeded"


def test_an_error_that_no_retry_mends_reaches_the_caller(kidoku: Kidoku) -> None:
    with pytest.raises(errors.InvalidRequestError, match="lease_seconds"):
        kidoku.work(print, concurrency=3, lease_seconds=-1)


def test_the_blocking_worker_refuses_an_async_handler(proxies: list[str]) -> None:
    async def handle(_: Request) -> None: ...

    with Kidoku(proxies) as kidoku, pytest.raises(TypeError, match="AsyncKidoku"):
        kidoku.work(handle)


def test_a_handler_must_be_a_function(proxies: list[str]) -> None:
    loose: Any = None
    with Kidoku(proxies) as kidoku, pytest.raises(TypeError, match="`handler`"):
        kidoku.work(loose)


def test_a_job_that_was_never_awaited_does_not_succeed(kidoku: Kidoku, name: str) -> None:
    async def handle(_: Request) -> None: ...

    kidoku.put_item(name, executor="external")
    id = kidoku.create_request(user="alice", item=name, timeout_seconds=60)["id"]
    with pytest.raises(TypeError, match="returned a coroutine"):
        kidoku.work(lambda request: handle(request))
    assert kidoku.get_request(id)["status"] == "in_doubt"


def test_a_slot_that_is_cancelled_ends_the_worker(proxies: list[str], name: str) -> None:
    async def handle(_: Request) -> None:
        raise asyncio.CancelledError

    async def main() -> None:
        async with AsyncKidoku(proxies) as kidoku, asyncio.timeout(60):
            await kidoku.put_item(name, executor="external")
            await kidoku.create_request(user="alice", item=name, timeout_seconds=60)
            await kidoku.work(handle, concurrency=2)

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(main())


def test_a_claim_keeps_its_key_through_an_outage_and_is_not_run_after_its_lease() -> None:
    late = {"requests": [{"id": "r", "status": "in_doubt", "claim": "c"}]}
    script = Script(
        "a", [*(lost() for _ in range(40)), ok(late), problem(409, "invalid_transition")]
    )
    ran: list[Any] = []
    worker = Worker(script.session, ran.append, None, 30, lambda: not script.answers, {})
    script.run(*worker.slots(1))
    assert ran == []
    assert script.now > 30
    assert len(set(script.sent("Idempotency-Key")[:-1])) == 1
    report = json.loads(script.requests[-1].content)
    assert report == {"to": "failed", "reason": "lease_expired", "claim": "c"}
