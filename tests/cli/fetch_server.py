"""A loopback server, and the base class of the tests of `minsalt fetch`."""
import http.server
import json
import os
import pathlib
import subprocess
import tempfile
import threading
import time

from program import MINSALT, ProgramTest, run

os.environ["no_proxy"] = "*"
# ThreadSanitizer would sleep a second at every exit, since the event loop's thread is alive.
os.environ["TSAN_OPTIONS"] = os.environ.get("TSAN_OPTIONS", "") + " atexit_sleep_ms=0"


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self, status, body=b"", length=None, **headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": length or len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def send_large_body(self):
        """Serves ranges of `large_body`, and stops at `pause_offset` until the server is opened."""
        server = self.server
        body, tag = server.large_body, f'"{hash(server.large_body)}"'
        headers, start = {"ETag": tag}, 0
        if self.headers["If-Range"] == tag:
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
        pause_offset, server.pause_offset = server.pause_offset, None
        self.answer(206 if start else 200, body[start:pause_offset], len(body) - start, **headers)
        if pause_offset:
            server.open.wait()
            self.close_connection = True

    def do_GET(self):
        server = self.server
        server.seen.append((self.path, self.headers))
        match self.path.split("/")[1:]:
            case ["hold", *_]:
                server.arrived.release()
                server.open.wait()
                self.answer(200, b"held")
            case ["open"]:
                server.arrived.acquire()
                self.answer(200)
                server.open.set()
            case ["status", code]:
                self.answer(int(code), b"sorry")
            case ["busy"] if len(server.seen) == 1:
                self.answer(429)
            case ["cut"]:
                self.answer(200, b"abc", length=9)
                self.close_connection = True
            case ["part"]:
                self.answer(200, b"abc", length=9)
                server.arrived.release()
                server.open.wait()
            case ["redirect", port, *rest]:
                self.answer(302, b"moved", Location=f"http://127.0.0.1:{port}/{'/'.join(rest)}")
            case ["slow"]:
                server.active.append(None)
                server.active_counts.append(len(server.active))
                time.sleep(0.05)
                server.active.pop()
                self.answer(200)
            case ["gzip"]:
                self.answer(200, b"raw", **{"Content-Encoding": "gzip"})
            case ["large"]:
                self.send_large_body()
            case ["endless-error"]:
                self.wfile.write(b"HTTP/1.1 404 Not Found\r\n\r\n")
                while True:
                    self.wfile.write(bytes(65536))
            case ["endless"]:
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                while True:
                    self.wfile.write(bytes(65536))
            case _:
                self.answer(200, self.path.encode())

    def log_message(self, *_):
        pass


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        self.seen = []
        self.active = []
        self.active_counts = []
        self.large_body = os.urandom(300_000)
        self.pause_offset = None
        self.arrived = threading.Semaphore(0)
        self.open = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,)).start()

    def handle_error(self, *_):
        """Some tests make the client hang up."""

    def __exit__(self, *_):
        self.open.set()
        self.shutdown()
        self.server_close()


class FetchTest(ProgramTest):
    def setUp(self):
        self.server = self.enterContext(Server())
        self.url = self.server.url
        self.directory = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def lines(self, *paths):
        return "".join(f"{self.url if path[0] == '/' else ''}{path}\n" for path in paths)

    def fetch(self, text, *options, code=0, **more):
        done = run("fetch", "-", *options, stdin=text, **more)
        self.assertEqual(done.returncode, code, done.stderr)
        self.stderr = done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def start(self, text, *options, stderr=subprocess.PIPE):
        process = self.enterContext(subprocess.Popen(
            [MINSALT, "fetch", "-", *map(str, options)], stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=stderr, text=True))
        self.addCleanup(process.kill)
        process.stdin.write(text)
        process.stdin.flush()
        return process

    def await_arrivals(self, count):
        for _ in range(count):
            self.assertTrue(self.server.arrived.acquire(timeout=60))

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def list_files(self):
        """The directory's files, without fetch's journal."""
        return sorted(str(path.relative_to(self.directory)) for path in self.directory.rglob("*")
                      if path.is_file() and path.name != ".minsalt-fetch.jsonl")
