#!/usr/bin/env python3
"""Batches, checkpoints, the automatic grain and MPI, each through the command line.

A ratio is the median over pairs of runs that take turns, since the machine's speed drifts.
"""
import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

LOCAL_MPI = ["mpirun", "--allow-run-as-root", "--quiet", "-n", "2", "--mca", "pml", "ob1",
             "--mca", "oob_tcp_if_include", "lo", "--mca", "btl_tcp_if_include", "lo"]
NO_HIT = ["--hash", "md5", "--zero-bits", "100", "--from", str(10**12), "--json", "--quiet"]


def ratio(rounds: int, subject: Callable[[], float], baseline: Callable[[], float]) -> str:
    ratios = []
    for turn in range(rounds):
        rates = {run: run() for run in ((subject, baseline) if turn % 2 else (baseline, subject))}
        ratios.append(rates[subject] / rates[baseline])
    return f"{statistics.median(ratios):.1%} ({min(ratios):.1%} to {max(ratios):.1%})"


class Suite:
    def __init__(self, programs: Path, folder: Path, rounds: int) -> None:
        self.programs = programs
        self.minsalt = str(programs / "minsalt")
        self.folder = folder
        self.rounds = rounds

    @staticmethod
    def result(*command: str) -> Any:
        done = subprocess.run(command, capture_output=True, check=False)
        if not done.stdout:
            raise SystemExit(done.stderr.decode())
        return json.loads(done.stdout)

    def write(self, name: str, lines: Iterable[str]) -> Path:
        with (self.folder / name).open("w") as file:
            file.writelines(line + "\n" for line in lines)
        return self.folder / name

    def batch(self, jobs: Path, *options: str, fresh: bool = True) -> tuple[float, float]:
        """Seconds, and peak memory in MB."""
        if fresh:
            (self.folder / "out").unlink(missing_ok=True)
        command = [self.minsalt, "batch", str(jobs), "--output", str(self.folder / "out"), *options]
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(self.minsalt, command, os.environ), 0)
        if status != 0:
            raise SystemExit("the batch failed")
        return time.perf_counter() - start, usage.ru_maxrss / 1000

    def search_rate(self, seconds: float, *options: str, program: Sequence[str] = ()) -> float:
        """Salts below the watermark a second, so that wasted work does not count."""
        result = self.result(*(program or [self.minsalt]), "search", "0:{salt}", *NO_HIT,
                             "--timeout", str(seconds), *options)
        return float((int(result["next"]) - 10**12) / result["seconds"])

    def easy(self) -> None:
        count = 1_000_000
        table = self.write("easy.csv", (f"{n},job {n}:{{salt}},8" if n else "id,template,zero-bits"
                                        for n in range(count + 1)))
        lines = self.write("easy.jsonl", (f'{{"id":{n},"template":"job {n}:{{salt}}","zero-bits":8}}'
                                          for n in range(count)))
        for label, jobs, fresh in ("CSV", table, True), ("JSON Lines", lines, True), ("resumed", lines, False):
            seconds, memory = self.batch(jobs, fresh=fresh)
            print(f"a million easy rows, {label}: {count / seconds:,.0f} rows/s, {memory:.0f} MB")
        inserted = self.write("inserted.jsonl", ['{"template":"first:{salt}","zero-bits":8}'])
        with lines.open("rb") as source, inserted.open("ab") as destination:
            shutil.copyfileobj(source, destination)
        seconds, memory = self.batch(inserted, fresh=False)
        print(f"the same, resumed after inserting a first row: {count / seconds:,.0f} rows/s, {memory:.0f} MB")

    def batch_against_search(self, label: str, bits: Sequence[int]) -> None:
        jobs = self.write("hard.csv", ["template,zero-bits", *(f"{n}:{{salt}},{b}" for n, b in enumerate(bits))])

        def batch_rate() -> float:
            seconds, _ = self.batch(jobs, "--hash", "md5", "--from", str(10**12))
            with (self.folder / "out").open() as rows:
                return sum(int(json.loads(row)["next"]) - 10**12 for row in rows) / seconds

        print(f"{label}, against one search:", ratio(self.rounds, batch_rate, lambda: self.search_rate(1)))

    def hard(self) -> None:
        self.batch_against_search("rows of 27 bits", [27] * 10)

    def mixed(self) -> None:
        self.batch_against_search("rows of 8 to 27 bits", list(range(8, 28)) * 5)

    def checkpoint(self) -> None:
        def saving() -> float:
            (self.folder / "saved").unlink(missing_ok=True)
            return self.search_rate(2.2, "--checkpoint", str(self.folder / "saved"))

        print("with a checkpoint, against without:", ratio(self.rounds, saving, lambda: self.search_rate(2.2)))

    def save(self) -> None:
        """The time of a save, which is too small for the ratio of two searches to show."""
        def seconds(*options: str) -> float:
            start = time.perf_counter()
            self.result(self.minsalt, "search", "{salt}", *NO_HIT, "--timeout", "0", *options)
            return time.perf_counter() - start

        # Such a run saves twice: at its start and at its end.
        each = statistics.median(seconds("--checkpoint", str(self.folder / "short")) - seconds()
                                 for _ in range(100)) / 2
        print(f"one save, with its wait for the disk: {each * 1e3:.2f} ms, {each / 2:.3%} of the interval")

    def grain(self) -> None:
        for name in "md5", "sha256", "keccak256":
            tuning = self.result(self.minsalt, "tune", "--hash", name, "--seconds", "10", "--no-save", "--json")
            print(f"automatic grain, {name}: {tuning['automatic_share']:.1%} of the best, {tuning['best_fixed']}")

    def ranks(self) -> None:
        launcher = [*LOCAL_MPI, "--mca", "btl", "self,vader", "--mca", "odls_base_sigkill_timeout", "0",
                    str(self.programs / "minsalt-mpi")]
        print("two ranks of one thread, against two threads:",
              ratio(self.rounds, lambda: self.search_rate(1, "--threads", "1", program=launcher),
                    lambda: self.search_rate(1, "--threads", "2")))

    def coordinator(self) -> None:
        for label, transport in ("shared memory", "vader"), ("loopback TCP", "tcp"):
            cost = self.result(*LOCAL_MPI, "--mca", "btl", f"self,{transport}",
                               str(self.programs / "bench_coordinator"))
            print(f"coordinator over {label}: {cost} us a range")


def main() -> None:
    parts = ["easy", "hard", "mixed", "checkpoint", "save", "grain", "ranks", "coordinator"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).parent.parent / "build/release/bin")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        suite = Suite(arguments.programs, Path(folder), arguments.rounds)
        for part in arguments.only:
            getattr(suite, part)()


if __name__ == "__main__":
    main()
