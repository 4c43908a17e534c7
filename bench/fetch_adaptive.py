#!/usr/bin/env python3
"""`minsalt fetch` with its adaptive control beside the best fixed setting, over loopback HTTP.

The servers mostly sleep, so several runs go at once, each against a server of its own.
"""
import argparse
import asyncio
import contextlib
import json
import math
import os
import random
import re
import socket
import struct
import time
from dataclasses import dataclass, replace

RESET = 0  # As a status: reset the connection.


@dataclass(frozen=True)
class Model:
    """`kind` says what happens above `capacity`, which is a rate for a bucket or a window."""
    kind: str  # quadratic, queueing, capped, cliff, bucket or window
    capacity: float
    seconds: float = 0.1
    sigma: float = 0  # Of the log-normal latency.
    capacity_factor: float = 1  # Applied halfway through the calls.
    failure_status: int = 429
    burst: float = 1
    retry_after: int = 0
    straggler_share: float = 0  # These calls take 100 times as long.
    random_failure_share: float = 0
    redirect_url: str = ""  # An admitted call gets a 302 to it.


MODELS = {
    **{f"{kind}{suffix}": Model(kind, capacity, sigma=sigma, capacity_factor=factor)
       for kind, capacity in (("quadratic", 10), ("queueing", 32), ("capped", 20))
       for suffix, sigma, factor in (("", 0, 1), ("_noisy", 0.2, 1), ("_halves", 0.2, 0.5),
                                     ("_doubles", 0.2, 2))},
    "500_above_20": Model("capped", 20, failure_status=500),
    "502_above_20": Model("capped", 20, failure_status=502),
    "reset_above_20": Model("capped", 20, failure_status=RESET),
    **{f"bucket_{rate}": Model("bucket", rate, 0.02, burst=rate) for rate in (10, 30, 200)},
    "window_150_in_3_s": Model("window", 50, 0.02, burst=150),
    **{f"retry_after_burst_{burst}": Model("bucket", 100, 0.02, burst=burst, retry_after=1)
       for burst in (10, 100)},
    "cliff": Model("cliff", 25),
    "cliff_noisy": Model("cliff", 25, sigma=0.2),
    "sigma_1_5": Model("queueing", 32, sigma=1.5),
    "stragglers": Model("queueing", 32, 0.02, straggler_share=0.05),
    "random_errors": Model("queueing", 32, failure_status=500, random_failure_share=0.03),
}


class Server:
    def __init__(self, model: Model, change_after: int | None = None) -> None:
        self.model, self.capacity, self.change_after = model, model.capacity, change_after
        self.latency_random, self.failure_random = random.Random(1), random.Random(2)
        self.in_flight = self.success_count = self.failure_count = 0
        self.busy_until: list[float] = []
        self.tokens = model.burst
        self.start_time = self.end_time = self.refill_time = 0.0

    def is_admitted(self, now: float) -> bool:
        model = self.model
        if model.kind not in ("bucket", "window"):
            return (self.failure_random.random() >= model.random_failure_share
                    and (model.kind != "capped" or self.in_flight < self.capacity))
        step = model.burst / self.capacity if model.kind == "window" else 1e-6
        elapsed = (now - self.refill_time) // step * step
        self.refill_time += elapsed
        self.tokens = min(self.tokens + elapsed * self.capacity + 1e-9, model.burst)
        if self.tokens < 1:
            return False
        self.tokens -= 1
        return True

    def get_end_time(self, now: float) -> float:
        model = self.model
        seconds = model.seconds * self.latency_random.lognormvariate(-model.sigma ** 2 / 2, model.sigma)
        if self.latency_random.random() < model.straggler_share:
            seconds *= 100
        if model.kind == "quadratic":
            seconds *= 1 + (self.in_flight / self.capacity) ** 2
        elif model.kind == "cliff" and self.in_flight > self.capacity:
            seconds *= 10
        elif model.kind == "queueing":
            self.busy_until = sorted(end for end in self.busy_until if end > now)[-round(self.capacity):]
            if len(self.busy_until) == self.capacity:
                now = self.busy_until.pop(0)
            self.busy_until.append(now + seconds)
        return now + seconds

    async def get_status(self) -> int:
        now = time.monotonic()
        if not self.start_time:
            self.start_time = self.refill_time = now
        if not self.is_admitted(now):
            self.failure_count += 1
            return self.model.failure_status
        self.in_flight += 1
        await asyncio.sleep(self.get_end_time(now) - now)
        self.in_flight -= 1
        self.success_count += 1
        self.end_time = time.monotonic()
        if self.success_count == self.change_after:
            self.capacity *= self.model.capacity_factor
            self.start_time, self.failure_count = self.end_time, 0
        return 200

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(asyncio.IncompleteReadError, OSError):
            while await reader.readuntil(b"\r\n\r\n"):
                status = await self.get_status()
                if status == RESET:
                    writer.get_extra_info("socket").setsockopt(
                        socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                    return
                pause = self.model.retry_after if status != 200 else 0
                header = f"Retry-After: {pause}\r\n" if pause else ""
                if status == 200 and self.model.redirect_url:
                    status, header = 302, f"Location: {self.model.redirect_url}\r\n"
                writer.write(f"HTTP/1.1 {status} X\r\n{header}Content-Length: 0\r\n\r\n".encode())


async def run_fetch(minsalt: str, server: Server, call_count: int, *options: str) -> int:
    """Returns the number of requests that failed."""
    async with await asyncio.start_server(server.serve, "127.0.0.1", 0, backlog=1024) as listener:
        process = await asyncio.create_subprocess_exec(
            minsalt, "fetch", "-", "--quiet", *options, stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE, env={**os.environ, "no_proxy": "*"})
        url = b"http://127.0.0.1:%d/\n" % listener.sockets[0].getsockname()[1]
        output, _ = await process.communicate(url * call_count)
    return call_count - [json.loads(line)["status"] for line in output.splitlines()].count(200)


async def get_best_seconds(minsalt: str, model: Model, call_count: int) -> float:
    """For a quota, the time at exactly its rate. Otherwise a run at the best fixed limit."""
    if model.kind == "bucket":
        return (call_count - model.burst) / model.capacity + model.seconds
    if model.kind == "window":
        return (math.ceil(call_count / model.burst) - 1) * model.burst / model.capacity + model.seconds
    server = Server(replace(model, capacity=model.capacity * model.capacity_factor))
    # Past its workers a queueing server is as fast at any limit, and a longer queue hides the gaps.
    limit = round(server.capacity) * (2 if model.kind == "queueing" else 1)
    await run_fetch(minsalt, server, call_count, "--limit", str(limit))
    return server.end_time - server.start_time


async def compare(minsalt: str, name: str, call_count: int, semaphore: asyncio.Semaphore) -> None:
    model = MODELS[name]
    has_change = model.capacity_factor != 1
    server = Server(model, call_count if has_change else None)
    async with semaphore:
        lost_count, best = await asyncio.gather(
            run_fetch(minsalt, server, call_count * (2 if has_change else 1)),
            get_best_seconds(minsalt, model, call_count))
    seconds = server.end_time - server.start_time
    print(f"{name}\t{best:.2f}\t{seconds:.2f}\t{best / seconds:.3f}"
          f"\t{server.failure_count / call_count:.3f}\t{lost_count}", flush=True)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minsalt")
    parser.add_argument("--calls", type=int, default=2000)
    parser.add_argument("--filter", default="", help="a regular expression for the servers' names")
    options = parser.parse_args()
    # More of the quick servers at once would measure how fast this process serves.
    slow, quick = asyncio.Semaphore(len(MODELS)), asyncio.Semaphore(3)
    print("server\tbest fixed s\tadaptive s\tshare\tfailed attempts a call\tfailed requests")
    await asyncio.gather(*(
        compare(options.minsalt, name, options.calls,
                slow if model.kind in ("quadratic", "bucket", "window") else quick)
        for name, model in MODELS.items() if re.search(options.filter, name)))


if __name__ == "__main__":
    asyncio.run(main())
