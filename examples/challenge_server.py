#!/usr/bin/env python3
"""Serves challenges on a loopback port, runs solve_challenges against them, and checks its answers.

One challenge is missing, and some requests get a 500 at first.
"""
import argparse
import hashlib
import http.server
import os
import subprocess
import threading

COUNT = 20
MISSING_NUMBER = 7
solved: set[str] = set()
failed_requests: set[str] = set()


class Handler(http.server.BaseHTTPRequestHandler):
    def challenge(self) -> bytes:
        return f"challenge {self.path}:".encode()

    def send_failure(self) -> bool:
        """Returns whether this request was answered with an error."""
        number = int(self.path[1:])
        if number == MISSING_NUMBER:
            self.send_error(404)
        elif number % 5 == 0 and self.requestline not in failed_requests:
            failed_requests.add(self.requestline)
            self.send_error(500)
        else:
            return False
        return True

    def do_GET(self) -> None:
        if self.send_failure():
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.challenge())

    def do_POST(self) -> None:
        answer = self.rfile.read(int(self.headers["Content-Length"]))
        if self.send_failure():
            return
        right = hashlib.sha256(self.challenge() + answer).hexdigest().startswith("00000")
        if right:
            solved.add(self.path)
        self.send_response(204 if right else 400)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of solve_challenges")
    program = parser.parse_args().program
    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    result = subprocess.run([program, f"http://127.0.0.1:{server.server_port}", str(COUNT)], text=True,
                            stderr=subprocess.PIPE, env={**os.environ, "no_proxy": "*"})
    print(result.stderr, end="")
    expected = (1, f"challenge {MISSING_NUMBER} failed: HTTP status 404\n", COUNT - 1)
    return 0 if (result.returncode, result.stderr, len(solved)) == expected else 1


if __name__ == "__main__":
    raise SystemExit(main())
