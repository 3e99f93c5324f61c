"""pool.py THREADS RATE: tasks of 1 ms of CPU and a wait of 9 ms. A rate of 0 saturates the pool."""
import sys
import time
from concurrent.futures import ThreadPoolExecutor


def run_task() -> None:
    deadline = time.thread_time() + 0.001
    while time.thread_time() < deadline:
        pass
    time.sleep(0.009)


thread_count, rate = map(int, sys.argv[1:])
with ThreadPoolExecutor(thread_count) as pool:
    list(pool.map(time.sleep, [0.3] * thread_count))
    print("ready", flush=True)
    for _ in range(60_000):
        pool.submit(run_task)
        if rate:
            time.sleep(1 / rate)
