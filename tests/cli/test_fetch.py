"""`minsalt fetch`, against loopback servers that these tests start."""
import json
import os
import pathlib
import pty
import resource
import signal
import socket
import ssl
import subprocess
import unittest

from certificate import make_certificate
from fetch_server import FetchTest, Server
from program import MINSALT, SANITIZED, run


class Fetch(FetchTest):
    def test_rows_come_in_input_order_with_a_closing_line(self):
        rows = self.fetch(self.lines("/hold", "/open", "/abc"), "--limit", 5)
        self.assertEqual([(row["url"], row["status"], row["bytes"]) for row in rows],
                         [(self.url + "/hold", 200, 4), (self.url + "/open", 200, 0),
                          (self.url + "/abc", 200, 4)])
        self.assertEqual(list(rows[0]), ["url", "status", "bytes", "seconds"])
        self.assertRegex(self.stderr, r"^minsalt: 3 fetched, 0 failed .* final limit 5\n$")

    def test_every_kind_of_limit_gets_every_url(self):
        paths = [f"/{number}" for number in range(60)]
        for options in [], ["--limit", "none"], ["--limit-per-host", 2, "--rate", 1e5]:
            rows = self.fetch(self.lines(*paths), "--quiet", *options)
            self.assertEqual([row["url"] for row in rows], [self.url + path for path in paths])
            self.assertEqual(self.stderr, "")

    def test_a_failure_is_its_own_row_and_leaves_no_file(self):
        closed = self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        text = self.lines("/status/404", "/cut", f"http://127.0.0.1:{closed.getsockname()[1]}/",
                          "file:///dev/null", "My links\x1b[2J\udcff\x9b", "/fine")
        rows = self.fetch(text, "--retries", 0, "--output-dir", self.directory, code=1)
        causes = ["HTTP status 404", "cut off", "refused", "http:// or", "line 5 is not valid UTF-8"]
        for row, cause in zip(rows[:-1], causes, strict=True):
            self.assertIn(cause, row["error"])
        self.assertIn("minsalt: line 5 is not valid UTF-8", self.stderr)
        self.assertEqual([row["status"] for row in rows], [404, 0, 0, 0, 0, 200])
        self.assertEqual(self.list_files(), ["000006-fine"])

    def test_a_stall_ends_at_either_time_out(self):
        for option, cause in ("--stall-timeout", "stalled"), ("--request-timeout", "timed out"):
            self.assertIn(cause, self.fetch(self.lines("/hold"), option, 0.02, "--retries", 0, code=1)[0]["error"])

    def test_a_refusal_is_retried(self):
        self.assertEqual(self.fetch(self.lines("/busy"))[0]["status"], 200)
        self.assertEqual(len(self.server.seen), 2)

    def test_a_url_neither_leaves_the_folder_nor_overwrites(self):
        out, victim = self.directory / "out", self.directory / "victim"
        out.mkdir()
        victim.write_text("mine")
        (out / "000001-a.txt").write_text("mine")
        (out / "000002-b").symlink_to(victim)
        (out / "000002-b.part").symlink_to(victim)
        text = self.lines("/a.txt?key=1", "/b", "/..", "/%2e%2e%2fvictim", "/" + "n" * 999, "/status/200")
        rows = self.fetch(text, "--output-dir", out)
        files = [pathlib.Path(row["file"]) for row in rows]
        self.assertEqual([file.name for file in files[:4]],
                         ["000001-a.2.txt", "000002-b.2", "000003-index", "000004-_2e_2e_2fvictim"])
        self.assertEqual({file.parent for file in files}, {out})
        self.assertEqual(files[0].read_text(), "/a.txt?key=1")
        self.assertEqual((victim.read_text(), (out / "000001-a.txt").read_text()), ("mine", "mine"))

    def test_credentials_are_sent_and_never_shown(self):
        url = self.url.replace("//", "//me:hunter2@")
        rows = self.fetch(self.lines(url, url + "/status/403", url + ":bad"), "--output-dir",
                          self.directory, "--header", "X-Key: hunter2", "--header", "X-Two: -2", code=1)
        self.assertNotIn("hunter2", json.dumps(rows) + self.stderr)
        headers = self.server.seen[0][1]
        self.assertEqual((headers["X-Key"], headers["X-Two"], headers["Authorization"]),
                         ("hunter2", "-2", "Basic bWU6aHVudGVyMg=="))

    def test_the_password_of_a_mistyped_proxy_is_not_shown(self):
        for proxy in "http://me:hunter2@127.0.0.1:99999", self.url.replace("http://", "htp://me:hunter2@"):
            environment = {name: value for name, value in os.environ.items() if name.lower() != "no_proxy"}
            rows = self.fetch(self.url, code=1, env=environment | {"http_proxy": proxy})
            self.assertIn("proxy", rows[0]["error"])
            self.assertNotIn("hunter2", json.dumps(rows) + self.stderr)

    def test_certificates_are_verified(self):
        def serve(address):
            certificate, key = make_certificate(self.directory, address)
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate, key)
            return self.enterContext(Server(tls)).url, certificate

        url, certificate = serve("127.0.0.1")
        self.assertIn("certificate", self.fetch(url, code=1)[0]["error"])
        self.assertEqual(self.fetch(url, "--ca-file", certificate)[0]["status"], 200)
        url, certificate = serve("127.0.0.2")
        self.assertIn("name", self.fetch(url, "--ca-file", certificate, code=1)[0]["error"])

    def test_the_limit_file_applies_while_running(self):
        limit = self.directory / "limit"
        limit.write_text("\ufeff2\r\n")
        process = self.start(self.lines(*["/hold"] * 9), "--limit-file", limit)
        self.await_arrivals(2)
        limit.write_text("many")
        self.assertIn("the limit is unchanged", process.stderr.readline())
        self.assertEqual(len(self.server.seen), 2)
        limit.write_text("7")
        self.await_arrivals(5)
        self.assertEqual(len(self.server.seen), 7)
        self.server.open.set()
        rows, closing = process.communicate()
        self.assertEqual((process.returncode, rows.count("\n")), (0, 9))
        self.assertIn("final limit 7", closing)

    def test_a_row_comes_while_the_input_is_still_open(self):
        process = self.start(self.lines("/first"))
        self.assertEqual(json.loads(process.stdout.readline())["status"], 200)

    def test_a_terminal_shows_progress(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.start(self.lines("/hold"), "--limit", 3, stderr=theirs)
        os.close(theirs)
        shown = b""
        while b"1 in flight, limit 3" not in shown:
            shown += os.read(ours, 4096)
        self.assertIn(b"0 of 1+ done", shown)

    def test_progress_has_the_total_and_time_left_and_is_not_erased_for_a_file(self):
        urls, results = self.directory / "urls", self.directory / "results"
        urls.write_text(self.lines("/hold", "/a", *["/status/200"] * 20_000))
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = self.enterContext(subprocess.Popen([MINSALT, "fetch", urls, "--limit", "2", "--rate", "50"],
                                                     stdout=self.enterContext(results.open("w")), stderr=theirs))
        self.addCleanup(process.kill)
        os.close(theirs)
        shown = b""
        while b" left" not in shown:
            shown += os.read(ours, 4096)
        self.assertRegex(shown, rb"\d+ of 20002 done, 0 failed, [\d.]+/s, [\d.]+ \w+ left")
        self.server.open.set()
        while results.read_text().count("\n") < 5:
            shown += os.read(ours, 4096)
        self.assertNotIn(b"\r\x1b[K", shown)

    def test_headers_that_may_be_credentials_go_only_to_trusted_origins(self):
        other = self.enterContext(Server())
        header_file = self.directory / "headers"
        header_file.write_text("\ufeff# token\r\nAuthorization: Bearer hunter2\r\n\r\nAccept: a/b\r\n")
        text = self.lines("not a URL", "/a", other.url + "/b", other.url + "/c")
        for origins, expected in [([], [True, False]), ([other.url + "/"], [False, True]),
                                  ([self.url, other.url], [True, True]), (["all"], [True, True])]:
            self.fetch(text, "--quiet", "--header-file", header_file,
                       *[f"--header-origin={origin}" for origin in origins], code=1)
            headers = [server.seen[-1][1] for server in (self.server, other)]
            self.assertEqual([item["Authorization"] == "Bearer hunter2" for item in headers], expected)
            self.assertEqual([item["Accept"] for item in headers], ["a/b"] * 2)
            self.assertEqual(self.stderr.count("withheld"), 0 if all(expected) else 1)
            self.assertNotIn("hunter2", self.stderr)

    def test_a_redirect_counts_against_the_limit_of_its_target(self):
        sources = [self.enterContext(Server()) for _ in range(6)]
        process = self.start(self.lines(*[f"{source.url}/redirect/{self.server.server_port}/hold" for source in sources],
                                        sources[0].url + "/last"), "--limit", 8, "--limit-per-host", 1)
        self.await_arrivals(1)
        self.wait_until(lambda: sum(len(source.seen) for source in sources) == 7)
        self.assertEqual(len(self.server.seen), 1)
        self.server.open.set()
        self.assertEqual((process.communicate()[0].count('"status":200'), process.returncode), (7, 0))

    def test_the_adaptive_limit_gives_a_host_at_most_64(self):
        self.fetch(self.lines(*["/slow"] * 1000))
        self.assertLessEqual(max(self.server.active_counts), 64)

    def test_an_explicit_limit_overrides_the_cap_per_host(self):
        self.start(self.lines(*["/hold"] * 70), "--limit", 70)
        self.await_arrivals(70)

    def test_discarded_bodies_are_neither_read_to_their_end_nor_limited(self):
        rows = self.fetch(self.lines("/endless-error", f"/redirect/{self.server.server_port}/a"), "--max-bytes", 2, code=1)
        self.assertEqual([(row["status"], row.get("error")) for row in rows], [(404, "HTTP status 404"), (200, None)])

    def test_the_user_chooses_what_is_retried(self):
        for options, expected in [([], ["/cut", "/status/500"]), (["--retry-on", "404,stall"], ["/status/404"])]:
            self.server.seen.clear()
            paths = ["/cut", "/status/404", "/status/500"]
            self.fetch(self.lines(*paths), "--retries", 1, *options, code=1)
            self.assertEqual(sorted(path for path, _ in self.server.seen), sorted(paths + expected))

    def test_a_reset_during_the_tls_handshake_is_retried(self):
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        listener.settimeout(60)
        process = self.start(f"https://127.0.0.1:{listener.getsockname()[1]}/\n", "--retries", 1)
        for _ in range(2):
            with listener.accept()[0] as connection:
                connection.recv(1)  # Closing with unread data sends a reset.
        self.assertIn("reset", process.communicate()[0])

    def test_the_second_address_of_a_host_is_tried(self):
        self.assertTrue(os.path.exists(os.environ["TWO_ADDRESS_RESOLVER"]))  # Or DNS would be queried.
        # A listener with a full backlog drops further connection attempts.
        port = self.server.server_port
        self.enterContext(socket.create_server(("127.0.0.2", port), backlog=0))
        self.enterContext(socket.create_connection(("127.0.0.2", port)))
        environment = os.environ | {"LD_PRELOAD": os.environ["TWO_ADDRESS_RESOLVER"],
                                    "ASAN_OPTIONS": "verify_asan_link_order=0"}
        rows = self.fetch(f"http://host.test:{port}/", "--stall-timeout", 1, env=environment)
        self.assertEqual(rows[0]["status"], 200)

    def test_a_row_shows_the_content_encoding(self):
        self.assertEqual(self.fetch(self.lines("/gzip"))[0]["content_encoding"], "gzip")

    def test_a_signal_reports_what_was_done_and_removes_partial_files(self):
        process = self.start(self.lines("/done", "/part", "/never"), "--limit", 1,
                             "--output-dir", self.directory)
        self.await_arrivals(1)
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(), 143)
        self.assertEqual([json.loads(line).get("error") for line in process.stdout],
                         [None, "cancelled", "cancelled"])
        self.assertEqual(self.list_files(), ["000001-done"])
        self.assertIn("1 fetched, 0 failed, 1 cancelled, 1 not tried", process.stderr.read())

    def test_a_list_is_read_as_people_save_it(self):
        text = f"\ufeff{self.url}/a\r\n\r\n# note\n  {self.url}/b \t\r{self.url}/c"
        path = self.directory / "urls.txt"
        path.write_bytes(text.encode())
        done = run("fetch", path)
        self.assertEqual([json.loads(line)["url"] for line in done.stdout.splitlines()],
                         [f"{self.url}/{name}" for name in "abc"])
        path.write_bytes(text.encode("utf-16"))
        self.assert_refused("UTF-8", "fetch", path)
        self.assertEqual(self.fetch(""), [])

    def test_input_past_a_limit_is_refused(self):
        self.assert_refused("NUL", "fetch", "/dev/zero")
        rows = self.fetch(self.lines("/a", "/" + "x" * 100_000), code=2)
        self.assertEqual([row["status"] for row in rows], [200])
        self.assertIn("line 2: is longer than 16384 bytes", self.stderr)
        rows = self.fetch(self.lines("/endless", "/a"), "--max-bytes", 1_000_000, code=2)
        self.assertEqual([row["status"] for row in rows], [0, 200])
        self.assertEqual(self.stderr, "minsalt: URL 1: the response's body is longer than 1000000 bytes\n")

    def test_bad_usage_is_refused(self):
        (self.directory / "file").write_text("0")
        for cause, *options in [("invalid --limit", "--limit", "0"), ("invalid --rate", "--rate", "nan"),
                                ("invalid --retries", "--retries", "-1"), ("NAME: VALUE", "--header", "x"),
                                ("line break", "--header", "A: b\nC: d"),
                                ("cannot read", "--ca-file", self.directory / "none"),
                                ("invalid limit in", "--limit-file", self.directory / "file"),
                                ("256 bytes", "--limit-file", "/dev/zero"),
                                ("invalid --retry-on", "--retry-on", "500,often"),
                                ("invalid --layout", "--layout", "tree", "--output-dir", self.directory),
                                ("requires --output-dir", "--refetch"),
                                ("invalid --header-origin", "--header-origin", "example.test"),
                                ("line 1: expected", "--header-file", self.directory / "file"),
                                ("has no header", "--header-file", "/dev/null"),
                                ("both be standard input", "--header-file", "-"),
                                ("65536 bytes", "--header-file", "/dev/zero"),
                                ("cannot create", "--output-dir", self.directory / "file")]:
            self.assert_refused(cause, "fetch", "-", *options)
        self.assert_refused("No such file", "fetch", self.directory / "none")
        self.assert_refused("Is a directory", "fetch", self.directory)

    def test_a_full_disk_ends_the_run(self):
        rows = self.fetch(self.lines("/hold", "/endless"), "--output-dir", self.directory, code=2,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)))
        self.assertRegex(self.stderr, r"^minsalt: URL 2: cannot write .*File too large\n$")
        self.assertEqual((rows[0]["error"], self.list_files()), ("cancelled", []))

    def test_a_closed_pipe_ends_the_run(self):
        process = self.start("")
        process.stdout.close()
        process.stdin.write(self.lines("/a", "/hold"))
        process.stdin.close()
        self.assertEqual(process.wait(), 2)
        self.assertIn("Broken pipe", process.stderr.read())

    @unittest.skipIf(SANITIZED, "the sanitizers need the address space")
    def test_failure_to_start_a_thread_is_reported(self):
        def no_room_for_a_stack():
            resource.setrlimit(resource.RLIMIT_STACK, (4 << 30, resource.RLIM_INFINITY))
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        self.assert_refused("cannot start the event loop", "fetch", "-", preexec_fn=no_room_for_a_stack)

    def test_the_main_program_does_not_load_libcurl(self):
        libraries = subprocess.run(["ldd", MINSALT], capture_output=True, text=True, check=True).stdout
        self.assertIn("libc.so", libraries)
        self.assertNotIn("libcurl", libraries)
