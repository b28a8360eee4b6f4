"""Real Kidoku processes, on loopback ports."""

import os
import random
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

BINARY = os.environ.get("KIDOKU") or str(Path(__file__).parents[3] / "target/debug/kidoku")
PORTS_OF_A_CLUSTER = 20
PORTS_OF_A_WORKER = 100


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the condition did not come true in a minute"
        time.sleep(0.05)


def free_ports() -> int:
    """The first of a run of free ports: from `PORT` up, or else below those that clients get."""
    # Test processes run side by side, and must not find the same ports free.
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    first = int(os.environ.get("PORT") or 10_000 + 1000 * random.randrange(20))
    first += worker * PORTS_OF_A_WORKER
    for base in range(first, first + PORTS_OF_A_WORKER, PORTS_OF_A_CLUSTER):
        with ExitStack() as sockets:
            try:
                for port in range(base, base + PORTS_OF_A_CLUSTER):
                    sockets.enter_context(socket.create_server(("127.0.0.1", port)))
            except OSError:
                continue
            return base
    raise AssertionError(f"no free ports from {first} up")


def url(port: int) -> str:
    return f"http://127.0.0.1:{port}"


def is_ready(proxy: str) -> bool:
    try:
        with urlopen(f"{proxy}/readyz?for=carts", timeout=10):
            return True
    except HTTPError as refusal:
        refusal.close()
        return False
    except OSError:
        return False


@contextmanager
def running(*arguments: object) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([BINARY, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def dev(folder: Path, *flags: str) -> Iterator[list[str]]:
    """Gives the URLs of Tokyo's proxy and of Osaka's."""
    port = free_ports()
    with running("dev", "--data", folder / "data", "--listen", f"127.0.0.1:{port}", *flags):
        proxies = [url(port), url(port + 1)]
        until(lambda: all(map(is_ready, proxies)))
        yield proxies
