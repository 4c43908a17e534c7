#!/usr/bin/env python3
"""Time and peak memory of the command line at a large input, and at ten times that."""
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

MB = 1_000_000
Arguments = list[str | int | Path]


def measure(minsalt: str, arguments: Arguments) -> str:
    # A child of Python would inherit its peak memory; one of GNU time does not.
    command = ["/usr/bin/time", "-f", "%M", minsalt, *map(str, arguments)]
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        seconds.append(time.perf_counter() - start)
    return f"{statistics.median(seconds) * 1000:,.0f} ms, {int(done.stderr.split()[-1]) / 1024:.0f} MiB"


def main(minsalt: str, folder: Path) -> None:
    def file(text: str) -> Path:
        (folder / "input").write_text(text)
        return folder / "input"

    easy: Arguments = ["--zero-bits", 16]
    event = {"pubkey": "ab" * 32, "created_at": 1, "kind": 1, "tags": []}
    cases: list[tuple[str, int, Callable[[int], Arguments]]] = [
        ("template, bytes", MB, lambda n: ["search", "--template-file", file("x" * n + "{salt}"), *easy]),
        ("salt width", 100, lambda n: ["search", "{salt}", "--width", n, "--best", "--to", MB]),
        ("count", MB // 10, lambda n: ["search", "{salt}", "--zero-bits", 4, "--count", n]),
        ("hits resumed from a checkpoint", MB // 10,
         lambda n: ["search", "{salt}", "--zero-bits", 4, "--count", n, "--checkpoint", folder / str(n)]),
        ("patterns", MB // 100,
         lambda n: ["search", "{salt}", "--best", "--to", MB, "--pattern-file",
                    file("".join(f"{i * 2654435761 % 16**8:08x}\n" for i in range(n)))]),
        ("threads", 100, lambda n: ["search", "{salt}", "--best", "--to", 20 * MB, "--threads", n]),
        ("batch row, bytes", MB,
         lambda n: ["batch", file(json.dumps({"template": "x" * n + "{salt}"})), *easy]),
        ("init code, bytes", MB // 10,
         lambda n: ["create2", "--deployer", "00" * 20, "--init-code-file", file("60" * n), *easy]),
        ("Nostr event, bytes", MB // 10,
         lambda n: ["nostr", file(json.dumps(event | {"content": "x" * n})), "--bits", 4]),
    ]
    for name, size, arguments in cases:
        print(f"| {name} | {size:,} | {measure(minsalt, arguments(size))} "
              f"| {measure(minsalt, arguments(10 * size))} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
