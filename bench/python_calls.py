#!/usr/bin/env python3
"""The Python package beside the C++ library and the command line, in alternating runs.

Usage: PYTHONPATH=build/release/python bench/python_calls.py build/release/bin
"""
import hashlib
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import minsalt

ROUND_COUNT = 5
JOB_COUNT = 50_000


def measure_in_turns(first: Callable[[], float], second: Callable[[], float]) -> tuple[float, float]:
    samples = [(first(), second()) for _ in range(ROUND_COUNT)]
    return statistics.median(sample[0] for sample in samples), statistics.median(sample[1] for sample in samples)


def compare_short_search(programs: Path, salt: int) -> None:
    """The job is that of short_search in search/latency.cpp."""
    prefix = hashlib.sha256(f"challenge-7f3a:{salt}".encode()).hexdigest()[:10]

    def time_python() -> float:
        count = 5000
        return timeit.timeit(lambda: minsalt.search("challenge-7f3a:{salt}", hash="sha256", prefix=prefix).salt,
                             number=count) / count * 1e6

    def time_cpp() -> float:
        output = subprocess.check_output([programs / "bench_search", f"--benchmark_filter=short_search/sha256/{salt}/",
                                          "--benchmark_min_time=0.1", "--benchmark_format=json"])
        return float(json.loads(output)["benchmarks"][0]["real_time"])

    python, cpp = measure_in_turns(time_python, time_cpp)
    print(f"a hit at salt {salt}: Python {python:.1f} us, C++ {cpp:.1f} us, difference {python - cpp:.1f} us")


def compare_batch(programs: Path, directory: Path) -> None:
    jobs: list[minsalt.Job] = [{"id": index, "template": f"job {index}:{{salt}}", "zero-bits": 8}
                               for index in range(JOB_COUNT)]
    (directory / "jobs.jsonl").write_text("".join(json.dumps(job) + "\n" for job in jobs))

    def run_iterator() -> None:
        for result in minsalt.search_many(jobs):
            assert result.digest.startswith("00")

    def run_command() -> None:
        subprocess.run([programs / "minsalt", "batch", directory / "jobs.jsonl", "--device", "cpu", "--quiet"],
                       stdout=subprocess.DEVNULL, check=True, env={**os.environ, "XDG_CONFIG_HOME": str(directory)})

    def measure_rate(run: Callable[[], None]) -> float:
        start_time = time.perf_counter()
        run()
        return JOB_COUNT / (time.perf_counter() - start_time)

    iterator, command = measure_in_turns(lambda: measure_rate(run_iterator), lambda: measure_rate(run_command))
    print(f"easy jobs a second: search_many {iterator:,.0f}, minsalt batch {command:,.0f}, "
          f"ratio {iterator / command:.2f}")


def measure_interrupt(label: str, run: Callable[[], object]) -> None:
    signal_times: list[float] = []
    latencies = []

    def send_signal() -> None:
        signal_times.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    for index in range(30):
        try:
            threading.Timer(0.002 * (index + 1), send_signal).start()
            run()
        except KeyboardInterrupt:
            latencies.append((time.perf_counter() - signal_times[-1]) * 1e3)
    print(f"SIGINT to KeyboardInterrupt, {label}: median {statistics.median(latencies):.1f} ms, "
          f"maximum {max(latencies):.1f} ms")


def main() -> None:
    programs = Path(sys.argv[1])
    for salt in 0, 999:
        compare_short_search(programs, salt)
    with tempfile.TemporaryDirectory() as directory:
        compare_batch(programs, Path(directory))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    measure_interrupt("search", lambda: minsalt.search("a{salt}", zero_bits=200))
    measure_interrupt("search_many", lambda: list(minsalt.search_many(["a{salt}"] * 100, zero_bits=200)))


if __name__ == "__main__":
    main()
