#!/usr/bin/env python3
"""Times each format on one core, beside the same job through `search` and beside its peer.

usage: bench/formats.py [--minsalt PATH] [create2|git|git-ids|nostr|hashcash|bitcoin]...

`cast` is the one that scripts/test installs under tests/clients.
"""
import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 5
SECONDS = 0.25
# No run finds this, so each lasts until its time-out.
UNREACHABLE_PREFIX = "0123456789abcdef"

Rate = Callable[[], float]


def output(*command: str | Path, stdin: bytes = b"", codes: tuple[int, ...] = (0,)) -> bytes:
    done = subprocess.run(command, input=stdin, capture_output=True)
    if done.returncode not in codes:
        raise SystemExit(f"{command[0]} {command[1]}: exit {done.returncode}: {done.stderr.decode()}")
    return done.stdout


def template(before: bytes, after: bytes = b"") -> bytes:
    return f"{before.hex()}{{salt}}{after.hex()}".encode()


def cast_rate(deployer: str, code: str) -> float:
    """With --no-random, cast counts from 0 in the salt's last 8 bytes, lowest first."""
    text = output(ROOT / "tests/clients/node_modules/.bin/cast", "create2", "--no-random", "--threads", "1",
                  "--deployer", deployer, "--init-code", code, "--starts-with", "fffff").decode()
    (number, unit), = re.findall(r"address in ([\d.]+)(m?s)", text)
    counter, = re.findall(r"Salt: 0x0{48}(\w{16})", text)
    return int.from_bytes(bytes.fromhex(counter), "little") / float(number) * (1000 if unit == "ms" else 1)


def new_repository(object_format: str, message_bytes: int, signed: bool = False) -> None:
    """Makes one in a new folder, and goes there."""
    os.chdir(tempfile.mkdtemp(dir="."))
    output("git", "init", f"--object-format={object_format}")
    settings = {"user.name": "Bench", "user.email": "bench@example.org"}
    if signed:
        output("ssh-keygen", "-t", "ed25519", "-N", "", "-f", "key")
        settings |= {"gpg.format": "ssh", "user.signingKey": "key", "commit.gpgSign": "true"}
    for key, value in settings.items():
        output("git", "config", key, value)
    output("git", "commit", "--allow-empty", "-F-", stdin=b"m" * message_bytes)


class Bench:
    def __init__(self, minsalt: Path) -> None:
        self.minsalt = minsalt

    def rate(self, *args: str, stdin: bytes = b"") -> Rate:
        def measure() -> float:
            result = json.loads(output(self.minsalt, *args, "--threads", "1", "--timeout", str(SECONDS), "--json",
                                       stdin=stdin, codes=(3,)))
            return int(result["hashes"]) / float(result["seconds"])
        return measure

    def search(self, message: bytes, *args: str) -> Rate:
        return self.rate("search", "--template-file", "-", "--hex", *args, stdin=message)

    def row(self, case: str, ours: Rate, search: Rate, peer: Rate | None = None) -> None:
        """The contestants take turns, and each one's best round counts."""
        rates = [ours, search, *([peer] if peer else [])]
        best = [max(column) / 1e6 for column in zip(*([rate() for rate in rates] for _ in range(ROUNDS)))]
        beside = f"{best[2]:.1f} | {best[0] / best[2]:.1f}x" if peer else " | "
        print(f"| {case} | {best[0]:.1f} | {best[0] / best[1]:.0%} | {beside} |", flush=True)

    def create2(self) -> None:
        deployer, code_hash = "4e59b44847b379578588920ca78fbf26c0b4956c", "5a" * 32
        message = template(bytes.fromhex("ff" + deployer), bytes.fromhex(code_hash))
        ours = ["create2", "--deployer", deployer, "--init-code-hash", code_hash, "--prefix", UNREACHABLE_PREFIX]
        search = self.search(message, "--hash", "keccak256", "--encoding", "be256", "--digest-bytes", "20",
                             "--prefix", UNREACHABLE_PREFIX)
        self.row("create2", self.rate(*ours), search, lambda: cast_rate(deployer, "0x6080"))
        self.row("create2 --case-sensitive", self.rate(*ours, "--case-sensitive"), search)
        self.row("create3", self.rate("create3", "--deployer", "11" * 20, "--prefix", UNREACHABLE_PREFIX), search)
        self.row("safe", self.rate("safe", "--owner", "11" * 20, "--prefix", UNREACHABLE_PREFIX), search)

    def git(self) -> None:
        for object_format, size, signed in (("sha1", 10, False), ("sha1", 1000, False), ("sha1", 100_000, False),
                                            ("sha256", 1000, False), ("sha1", 30, True), ("sha1", 1000, True)):
            new_repository(object_format, size, signed)
            output(self.minsalt, "git", "--prefix", "0")
            commit = output("git", "cat-file", "commit", "HEAD")
            before, padding, after = re.split(rb"([ \t]{64,})", commit)
            self.row(f"git, {object_format}, {'signed, ' * signed}message of {size:,} bytes",
                     self.rate("git", "--prefix", UNREACHABLE_PREFIX),
                     self.search(template(b"commit %d\0" % len(commit) + before, after), "--hash", object_format,
                                 "--alphabet", " \t", "--width", str(len(padding)), "--prefix", UNREACHABLE_PREFIX))

    def git_ids(self) -> None:
        new_repository("sha1", 200)
        seconds = []
        for index in range(30):
            start = time.perf_counter()
            output(self.minsalt, "git", "--prefix", f"{index:07x}", "--threads", "1")
            seconds.append(time.perf_counter() - start)
        print(f"\ngit, seven digits, whole command: mean of {len(seconds)} is {statistics.mean(seconds):.2f} s")

    def nostr(self) -> None:
        for size in 20, 280, 10_000:
            event = {"pubkey": "3c" * 32, "created_at": 1700000000, "kind": 1, "tags": [], "content": "c" * size}
            message = template(f'[0,"{event["pubkey"]}",1700000000,1,[["nonce","'.encode(),
                               f'","64"]],"{event["content"]}"]'.encode())
            self.row(f"nostr, content of {size:,} bytes",
                     self.rate("nostr", "--bits", "64", stdin=json.dumps(event).encode()),
                     self.search(message, "--zero-bits", "64"))

    def hashcash(self) -> None:
        fields = b"1:64:270101:user@example.org::abcdefghijklmnop:"
        self.row("hashcash", self.rate("hashcash", "user@example.org", "--bits", "64"),
                 self.search(template(fields), "--hash", "sha1", "--width", str(64 + 55 - len(fields)),
                             "--zero-bits", "64"),
                 lambda: float(output("hashcash", "-sq")))

    def bitcoin(self) -> None:
        start = bytes(range(72)) + bytes.fromhex("ffff0017")
        self.row("bitcoin", self.rate("bitcoin", start.hex() + "00000000"),
                 self.search(template(start), "--hash", "sha256d", "--encoding", "le32", "--digest-order", "little",
                             "--below", "00" * 10 + "ffff" + "00" * 20))


def main() -> None:
    parts = {"create2": Bench.create2, "git": Bench.git, "nostr": Bench.nostr, "hashcash": Bench.hashcash,
             "bitcoin": Bench.bitcoin, "git-ids": Bench.git_ids}
    parser = argparse.ArgumentParser(description="Times each format on one core.")
    parser.add_argument("--minsalt", type=Path, default=ROOT / "build/release/bin/minsalt")
    parser.add_argument("part", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.part) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    bench = Bench(arguments.minsalt.resolve())

    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    # Fixed dates make the commits, and so the work for seven digits, the same in every run.
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1",
                      GIT_AUTHOR_DATE="1700000000 +0000", GIT_COMMITTER_DATE="1700000000 +0000")
    print("| case | MH/s | of `search` | peer's MH/s | ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.part or parts:
            os.chdir(folder)
            parts[name](bench)


if __name__ == "__main__":
    main()
