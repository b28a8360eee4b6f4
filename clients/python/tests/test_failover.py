"""Separate processes are killed under traffic: first a proxy, then the rest of its datacenter."""

import itertools
import subprocess
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import Event, Thread

from conftest import Connect
from kidoku import reply_of
from servers import BINARY, free_ports, is_ready, running, until, url

PROCESSES = [
    "tokyo-node0",
    "osaka-node0",
    "tokyo-proxy0",
    "tokyo-proxy1",
    "osaka-proxy0",
    "witness0",
]
CHAT = "dm:alice,bob"
SAFE_TO_LOSE = {"deciding": True, "in_sync": True, "witness": "up"}


def test_nothing_is_lost_or_doubled(connect: Connect, tmp_path: Path) -> None:
    port, folder = free_ports(), tmp_path / "cluster"
    shape = ["--nodes=1", "--proxies=2", "--shards=2", "--witness", f"--base-port={port}"]
    subprocess.run([BINARY, "init", folder, *shape], check=True, stdout=subprocess.DEVNULL)
    proxies = [url(port + offset) for offset in range(3)]
    kidoku = connect(proxies, timeout=60)
    sent: list[str] = []
    bought: list[str] = []
    answered_by: list[str] = []
    stop = Event()

    def send(sender: int) -> None:
        session = kidoku.session()
        for count in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            text = f"{sender}-{count}"
            session.send_message(CHAT, sender="alice", body=text)
            sent.append(text)

    def buy(user: str) -> None:
        session = kidoku.session()
        while not stop.is_set():
            line = session.create_request(user=user, item="cap", timeout_seconds=60, wait=30)
            order = session.put_order(line["id"], user=user, requests=[line["id"]], confirm=True)
            bought.append(line["id"])
            answered_by.append(reply_of(order).proxy)

    with ExitStack() as stack:

        def serve(name: str) -> subprocess.Popen[bytes]:
            return stack.enter_context(running("serve", "--config", folder / "cluster.toml", name))

        processes = {name: serve(name) for name in PROCESSES}
        until(lambda: all(map(is_ready, proxies)))
        kidoku.put_item("cap", stock=1_000_000)
        events = kidoku.session().stream_events(chat=CHAT, types="message").open()
        heard: set[object] = set()

        def listen() -> None:
            with events:
                for event in itertools.takewhile(lambda it: it.get("user") != "bob", events):
                    heard.add(event.get("id"))

        # A daemon, so that a failure here is not hidden by waiting for it.
        listener = Thread(target=listen, daemon=True)
        listener.start()
        threads = stack.enter_context(ThreadPoolExecutor(4))
        stack.callback(stop.set)
        traffic = [threads.submit(send, sender) for sender in range(2)]
        traffic += [threads.submit(buy, user) for user in ("carol", "dave")]

        def is_running() -> bool:
            """Raises the error of any thread that has ended."""
            for thread in filter(Future.done, traffic):
                thread.result()
            return True

        def flows_through(proxy: str) -> None:
            count = len(sent)
            until(lambda: is_running() and answered_by.count(proxy) >= 5 and len(sent) >= count + 5)

        flows_through(proxies[0])
        processes["tokyo-proxy0"].kill()
        flows_through(proxies[1])
        # The witness lets Osaka take the carts over only if it holds them all.
        until(lambda: kidoku.get_status()["carts"] == SAFE_TO_LOSE)
        processes["tokyo-proxy1"].kill()
        processes["tokyo-node0"].kill()
        flows_through(proxies[2])
        stop.set()
        for finished in traffic:
            finished.result()

        # What Tokyo had acknowledged but not shipped comes back with its disk.
        serve("tokyo-node0")
        until(lambda: kidoku.get_status()["link"]["state"] == "up")
        messages = list(kidoku.messages_after(CHAT, limit=1000, consistency="global"))
        assert sorted(str(message["body"]) for message in messages) == sorted(sent)
        item = kidoku.get_item("cap", consistency="global")
        assert (item["sold"], item["held"], item["queued"]) == (len(set(bought)), 0, 0)
        assert len(bought) == len(set(bought))

        until(lambda: heard >= {message["id"] for message in messages})
        kidoku.send_message(CHAT, sender="bob")
        listener.join()
