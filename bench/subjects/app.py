"""A WSGI handler that computes for 2 ms while holding the GIL, then waits 10 ms."""
import time
from typing import Any, Callable


def app(_environ: Any, start_response: Callable[..., Any]) -> list[bytes]:
    deadline = time.thread_time() + 0.002
    while time.thread_time() < deadline:
        sum(range(2000))
    time.sleep(0.01)
    start_response("200 OK", [("Content-Length", "2")])
    return [b"ok"]
