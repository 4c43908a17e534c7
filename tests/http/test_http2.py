"""The HTTP client against Node's HTTP/2 server on a loopback port."""
import os
import pathlib
import subprocess
import tempfile
import unittest

from certificate import make_certificate


class Http2(unittest.TestCase):
    def send(self, method, behaviour, count, limit, stall_seconds=60):
        """Returns each request's body or error, and the sorted indexes of those that were processed."""
        certificate, key = make_certificate(pathlib.Path(self.enterContext(tempfile.TemporaryDirectory())))
        server = self.enterContext(subprocess.Popen(["node", "http2_server.mjs", certificate, key],
                                                    stdout=subprocess.PIPE, text=True))
        self.addCleanup(server.kill)
        url = f"https://127.0.0.1:{int(server.stdout.readline())}/{behaviour}"
        arguments = method, url, certificate, count, limit, stall_seconds
        results = subprocess.run([os.environ["SEND_REQUESTS"], *map(str, arguments)], stdout=subprocess.PIPE,
                                 text=True, check=True, timeout=120).stdout.splitlines()
        server.kill()
        return results, sorted(int(path.rpartition("/")[2]) for path in server.stdout)

    def test_posts_survive_a_graceful_goaway_and_arrive_once(self):
        self.assertEqual(self.send("POST", "goaway", 400, 8), (["ok"] * 400, list(range(400))))

    def test_a_refused_post_is_sent_again(self):
        self.assertEqual(self.send("POST", "refuse", 20, 1), (["ok"] * 20, list(range(20))))

    def test_a_post_that_was_not_refused_is_not_sent_again(self):
        results, processed = self.send("POST", "drop", 2, 1)
        self.assertEqual(([result[:5] for result in results], processed), (["ok", "error"], [0, 1]))

    def test_a_silent_connection_is_retired(self):
        self.assertEqual(self.send("GET", "silent", 8, 1, stall_seconds=1)[0], ["ok"] * 8)

    def test_trailers_are_kept_apart_from_the_headers(self):
        self.assertEqual(self.send("GET", "trailers", 2, 1)[0], ["ok sum=7"] * 2)
