#!/usr/bin/env python3
"""`minsalt fetch` beside `curl --parallel` and aria2c, against a loopback nginx."""
import argparse
import contextlib
import os
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

BODY = "x" * 100
CURL = ["curl", "-q", "--no-progress-meter", "--parallel"]
CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{ worker_connections 4096; }}
http {{
  access_log off; keepalive_requests 1000000;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port} backlog=4096;
    location / {{ return 200 {body}; }}
    location /file/ {{ root .; sendfile on; try_files /body =404; }}
  }}
}}
"""


@contextlib.contextmanager
def nginx(directory: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (directory / "nginx.conf").write_text(CONFIG.format(port=port, body=BODY))
    with subprocess.Popen(["/usr/sbin/nginx", "-p", directory, "-c", "nginx.conf", "-e", "stderr"]) as server:
        try:
            while not (directory / "nginx.pid").exists():
                if server.poll() is not None:
                    raise SystemExit("nginx did not start")
                time.sleep(0.01)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def time_command(command: list[str], output: Path) -> float:
    os.sync()
    with output.open("w") as file:
        start = time.perf_counter()
        subprocess.run(command, stdout=file, check=True, env={**os.environ, "no_proxy": "*"})
        return time.perf_counter() - start


def print_table(title: str, clients: list[str], rounds: list[list[float]], count: int) -> None:
    """Each round has the seconds of each client, and the first client is the baseline."""
    print(f"{title}\tseconds\trequests/s\tspeed against the first")
    for index, client in enumerate(clients):
        seconds = statistics.median(times[index] for times in rounds)
        ratio = statistics.median(times[0] / times[index] for times in rounds)
        print(f"{client}\t{seconds:.2f}\t{count / seconds:.0f}\t{ratio:.2f}", flush=True)


def write_urls(directory: Path, prefix: str, count: int) -> str:
    (directory / "urls").write_text("".join(f"{prefix}/{number}\n" for number in range(count)))
    return str(directory / "urls")


def measure_requests(minsalt: str, directory: Path, origin: str, count: int, round_count: int) -> None:
    fetch = [minsalt, "fetch", write_urls(directory, origin, count), "--quiet"]
    clients = {
        "curl --parallel (50)": ([*CURL, f"{origin}/[1-{count}]"], BODY),
        "minsalt fetch --limit 50": ([*fetch, "--limit", "50"], '"status":200'),
        "minsalt fetch": (fetch, '"status":200'),
    }

    def run_client(command: list[str], expected_text: str) -> float:
        seconds = time_command(command, directory / "output")
        if (directory / "output").read_text().count(expected_text) != count:
            raise SystemExit(f"{command[0]} did not get every response")
        return seconds

    rounds = [[run_client(*client) for client in clients.values()] for _ in range(round_count)]
    print_table(f"{count} bodies of {len(BODY)} bytes, dropped", list(clients), rounds, count)


def measure_files(minsalt: str, directory: Path, origin: str, count: int, size: int, round_count: int) -> None:
    (directory / "body").write_bytes(os.urandom(size))
    urls = write_urls(directory, f"{origin}/file", count)
    saved = directory / "saved"
    curl = [*CURL, "--output-dir", str(saved), "--remote-name", f"{origin}/file/[1-{count}]"]
    aria2c = ["aria2c", "--no-conf", "--quiet", "--file-allocation=none", "-j50", "-i", urls, "-d", str(saved)]
    # Only fetch makes its files durable, so the others are also timed with one sync at the end.
    then_sync = ["sh", "-c", '"$@" && sync --file-system "$0"', str(saved)]
    clients = {
        "curl --parallel (50), sync": [*then_sync, *curl],
        "curl --parallel (50)": curl,
        "aria2c -j50, sync": [*then_sync, *aria2c],
        "aria2c -j50": aria2c,
        "minsalt fetch": [minsalt, "fetch", urls, "--quiet", "--output-dir", str(saved)],
    }
    finished = directory / "finished"
    finished.mkdir()

    def run_client(command: list[str]) -> float:
        saved.mkdir()
        seconds = time_command(command, directory / "output")
        if [path.stat().st_size for path in saved.glob("[0-9]*")] != [size] * count:
            raise SystemExit(f"{command[0]} did not save every body")
        # ext4 creates files slowly among recently deleted inodes, so these stay until the end.
        for path in saved.iterdir():
            os.truncate(path, 0)
        saved.rename(tempfile.mkdtemp(dir=finished))
        return seconds

    rounds = [[run_client(command) for command in clients.values()] for _ in range(round_count)]
    shutil.rmtree(finished)
    print_table(f"{count} bodies of {size} bytes, saved", list(clients), rounds, count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minsalt")
    parser.add_argument("--requests", type=int, default=50_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=["dropped", "small", "large"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, nginx(directory := Path(name)) as origin:
        if options.only in (None, "dropped"):
            measure_requests(options.minsalt, directory, origin, options.requests, options.rounds)
        for case, count, size in ("large", 10, 50_000_000), ("small", 5_000, 10_000):
            if options.only in (None, case):
                measure_files(options.minsalt, directory, origin, count, size, options.rounds)


if __name__ == "__main__":
    main()
