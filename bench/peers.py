#!/usr/bin/env python3
"""One core's hash rate beside Debian's hashcat, and as a share of the processor's issue limit."""
import argparse
import json
import os
import statistics
import subprocess
from pathlib import Path

# hashcat has no plain double SHA-256 of binary input, so that row is set against its single one.
HASHCAT_MODES = {"md5": 0, "sha1": 100, "sha256": 1400, "sha256d": 1400, "keccak256": 17800,
                 "sha512": 1700, "sha3-256": 17400, "blake2b": 600}


def output(*command: str | Path) -> str:
    environment = {**os.environ, "POCL_MAX_PTHREAD_COUNT": "1"}
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=environment).stdout


def hashcat_rate(mode: int) -> float:
    report = output("hashcat", "-b", "-O", "--machine-readable", "-m", str(mode))
    return next(float(line.split(":")[-1]) for line in report.splitlines() if line.startswith(f"1:{mode}:"))


def our_rate(programs: Path, backend: str, hash_name: str) -> tuple[float, float]:
    """The hashes a second, and the share of the issue limit that they stand for."""
    report = output(programs / "bench_search", "--benchmark_format=json", "--benchmark_min_time=0.2",
                    f"--benchmark_filter=^(issue_limit/{backend}|kernel/{backend}/{hash_name})$")
    limit, kernel = json.loads(report)["benchmarks"]
    return kernel["hashes"], kernel["hashes"] * kernel["operations"] / kernel["lanes"] / limit["issued"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with minsalt and bench_search")
    parser.add_argument("--turns", type=int, default=3, help="how often each side runs")
    parser.add_argument("--hash", action="append", choices=HASHCAT_MODES, help="only this hash")
    arguments = parser.parse_args()

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    backends = json.loads(output(arguments.programs / "minsalt", "info", "--json"))["backends"]
    backend = next((name for name in backends if name.endswith("-jit")), None)
    if backend is None:
        raise SystemExit("this machine has no compiling back end")

    print("hash\tminsalt MH/s\thashcat MH/s\tratio\tshare of issue limit")
    for name in arguments.hash or HASHCAT_MODES:
        # The two sides take turns, since a shared machine's speed drifts.
        turns = [(hashcat_rate(HASHCAT_MODES[name]), *our_rate(arguments.programs, backend, name))
                 for _ in range(arguments.turns)]
        theirs, ours, share = (statistics.median(turn[i] for turn in turns) for i in range(3))
        print(f"{name}\t{ours / 1e6:.1f}\t{theirs / 1e6:.1f}\t{ours / theirs:.2f}\t{share:.0%}", flush=True)


if __name__ == "__main__":
    main()
