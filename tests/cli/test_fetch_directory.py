"""`minsalt fetch --output-dir`: file names, and running again."""
import json
import os
import pathlib
import re
import resource
import signal
import subprocess
import unittest

from fetch_server import FetchTest
from program import MINSALT, SANITIZED


class DirectoryTest(FetchTest):
    def save(self, text, *options, **more):
        """Returns the rows. Afterwards the server has seen only this run's requests."""
        self.server.seen.clear()
        return self.fetch(text, "--output-dir", self.directory, *options, **more)

    def get_requested_paths(self):
        return sorted(path for path, _ in self.server.seen)

    def get_names(self, rows):
        return [str(pathlib.Path(row["file"]).relative_to(self.directory)) for row in rows]

    @property
    def journal(self):
        return self.directory / ".minsalt-fetch.jsonl"


class Resume(DirectoryTest):
    def interrupt_large_download(self, signal_number):
        self.server.pause_offset = 200_000
        process = self.start(self.lines("/large"), "--output-dir", self.directory)
        self.wait_until(lambda: any(path.stat().st_size == 200_000 for path in self.directory.glob(".*.part")))
        process.send_signal(signal_number)
        process.wait()

    def assert_large_download_completes(self, expected_range, *options):
        [row] = self.save(self.lines("/large"), *options)
        self.assertEqual([headers["Range"] for _, headers in self.server.seen], [expected_range])
        self.assertEqual((row["status"], row["bytes"], self.list_files()), (200, 300_000, ["000001-large"]))
        self.assertEqual(pathlib.Path(row["file"]).read_bytes(), self.server.large_body)
        os.remove(row["file"])

    def test_a_second_run_fetches_only_what_is_missing_or_failed_and_prints_every_row(self):
        text = self.lines("/a", "/status/404", "/b", "/a", "/gzip", "/status/204")
        first_rows = self.save(text, code=1)
        files = self.list_files()
        os.remove(first_rows[2]["file"])
        rows = self.save(text, code=1)
        self.assertEqual(self.get_requested_paths(), ["/b", "/status/404"])
        self.assertEqual((rows[0], rows[3:], self.list_files()), (first_rows[0], first_rows[3:], files))
        self.assertIn("1 fetched, 1 failed, 4 already saved", self.stderr)

    def test_a_list_may_be_edited_between_runs(self):
        self.save(self.lines("/a", "/b"))
        rows = self.save(self.lines("/a?new", "/b", "/a"))
        self.assertEqual(self.get_requested_paths(), ["/a?new"])
        self.assertEqual(self.get_names(rows), ["000001-a.2", "000002-b", "000001-a"])

    def test_files_behind_a_slow_url_survive_a_kill(self):
        text = self.lines("/hold", *[f"/{number}" for number in range(100)])
        process = self.start(text, "--output-dir", self.directory, "--limit", 8)
        self.wait_until(lambda: len(list(self.directory.glob("0*"))) == 100)
        self.await_arrivals(1)
        self.assert_refused("in use by another process", "fetch", "-", "--output-dir", self.directory)
        process.kill()
        process.wait()
        self.server.open.set()
        rows = self.save(text)
        self.assertEqual((self.get_requested_paths(), self.get_names(rows)), (["/hold"], self.list_files()))

    def test_a_kill_at_any_point_leaves_no_duplicate(self):
        paths = [f"/{number}" for number in range(300)]
        for request_count in 10, 30, 60:
            self.server.seen.clear()
            process = self.start(self.lines(*paths), "--output-dir", self.directory, "--limit", 4)
            process.stdin.close()
            self.wait_until(lambda: len(self.server.seen) >= request_count or process.poll() is not None)
            process.kill()
            process.wait()
        rows = self.save(self.lines(*paths))
        self.assertEqual(self.get_names(rows), self.list_files())
        self.assertEqual([pathlib.Path(row["file"]).read_text() for row in rows], paths)

    def test_a_large_partial_body_is_continued(self):
        for signal_number in signal.SIGKILL, signal.SIGHUP:
            self.interrupt_large_download(signal_number)
            self.assert_large_download_completes("bytes=200000-")

    def test_after_a_reboot_only_synced_bytes_are_kept(self):
        for signal_number, expected_range in (signal.SIGKILL, None), (signal.SIGTERM, "bytes=200000-"):
            self.interrupt_large_download(signal_number)
            self.journal.write_text(self.journal.read_text().replace('"boot_id":"', '"boot_id":"other'))
            self.assert_large_download_completes(expected_range)

    def test_a_partial_body_that_has_changed_starts_over(self):
        self.interrupt_large_download(signal.SIGKILL)
        self.server.large_body = self.server.large_body[::-1]
        self.assert_large_download_completes("bytes=200000-")

    def test_refetch_replaces_only_unmodified_files(self):
        self.interrupt_large_download(signal.SIGKILL)
        self.assert_large_download_completes(None, "--refetch")
        text = self.lines("/large", "/b")
        self.save(text)
        self.server.large_body = b"new"
        (self.directory / "000002-b").write_text("edited")
        self.assertEqual(self.get_names(self.save(text, "--refetch")), ["000001-large", "000002-b.2"])
        self.assertEqual([(self.directory / name).read_text() for name in self.list_files()], ["new", "edited", "/b"])

    def test_refetch_keeps_the_old_file_if_the_journal_append_fails(self):
        text = self.lines("/large")
        self.server.large_body = b"old"
        first_rows = self.save(text)
        self.server.large_body = b"newer"
        size_limit = self.journal.stat().st_size
        process = subprocess.run(
            [MINSALT, "fetch", "-", "--output-dir", self.directory, "--refetch"], input=text, text=True,
            capture_output=True, restore_signals=False,  # SIGXFSZ stays ignored.
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size_limit, size_limit)))
        self.assertNotEqual(process.returncode, 0, process.stderr)
        self.assertEqual((self.directory / "000001-large").read_bytes(), b"old")
        self.assertEqual((self.save(text), self.get_requested_paths()), (first_rows, []))

    def test_a_replacement_that_was_recorded_and_not_renamed_leaves_the_old_file_saved(self):
        text = self.lines("/a")
        first_rows = self.save(text)
        for byte_count in 2, 3:
            record = json.loads(self.journal.read_text().splitlines()[-1])
            with self.journal.open("a") as journal:
                print(json.dumps(record | {"bytes": byte_count, "mtime": record["mtime"] + 1}), file=journal)
            self.assertEqual((self.save(text), self.get_requested_paths()), (first_rows, []))
            self.assertEqual(self.get_names(self.save(text, "--refetch")), ["000001-a"])
            first_rows = self.save(text)

    def test_a_saved_file_behind_a_symbolic_link_is_neither_used_nor_replaced(self):
        for index, options in enumerate([(), ("--refetch",)]):
            text = self.lines(f"/large\t{index}/d/x")
            self.server.large_body = b"old"
            self.save(text)
            moved_directory = (self.directory / str(index)).rename(self.directory / f"moved{index}")
            (self.directory / str(index)).symlink_to(moved_directory)
            self.server.large_body = b"new"
            self.assertEqual(self.get_names(self.save(text, *options)), [f"{index}.2/d/x"])
            self.assertEqual((moved_directory / "d/x").read_bytes(), b"old")

    def test_the_user_name_identifies_a_file_and_the_password_does_not(self):
        for credentials, expected_name in [("alice:p@", "me"), ("bob:q@", "me.2"), ("", "me.3"), ("***@", "me.4"),
                                           ("alice:long:er@", "me"), ("bob@", "me.2")]:
            rows = self.save(self.url.replace("//", "//" + credentials) + "/me@x:y\tme\n")
            self.assertEqual(self.get_names(rows), [expected_name])

    def test_a_torn_or_misleading_record_is_ignored(self):
        text = self.lines("/a", "/b")
        self.save(text)
        header, *records = self.journal.read_text().splitlines()
        record = json.loads(records[0])
        record["file"] = str(self.directory / record["file"])
        self.journal.write_text("\n".join([header, json.dumps(record), records[1][:-9]]))
        for path in self.directory.glob("0*"):
            path.write_text("my")
        self.assertEqual(self.get_names(self.save(text)), ["000001-a.2", "000002-b.2"])
        self.save(text)
        self.assertEqual(self.get_requested_paths(), [])

    def test_a_journal_of_another_version_is_refused_and_kept(self):
        text = '{"format":"minsalt-fetch","version":2}\n'
        self.journal.write_text(text)
        self.assert_refused("format version 1", "fetch", "-", "--output-dir", self.directory)
        self.assertEqual(self.journal.read_text(), text)

    @unittest.skipIf(SANITIZED, "LeakSanitizer cannot run under strace")
    def test_a_file_and_its_record_are_synced_before_the_rename(self):
        trace = subprocess.run(["strace", "-f", "-y", "-e", "trace=fsync,renameat2", MINSALT, "fetch", "-",
                                "--output-dir", self.directory], input=self.lines("/a"), text=True,
                               capture_output=True, check=True).stderr
        self.assertRegex(trace, re.compile(r"fsync\(\S*\.part>.*fsync\(\S*\.jsonl>.*renameat2\(.*000001-a", re.S))


class Names(DirectoryTest):
    def test_the_list_names_a_file(self):
        text = self.lines("/a\tdocs/Über uns.html", "/b \t ./b.txt\t", "/c\t")
        self.assertEqual(self.get_names(self.save(text)), ["docs/Über uns.html", "b.txt", "000003-c"])
        self.assertEqual((self.directory / "docs/Über uns.html").read_text(), "/a")

    def test_urls_with_one_name_get_a_file_each(self):
        paths = [f"/{number}" for number in range(20)]
        rows = self.save(self.lines(*[path + "\tsame.txt" for path in paths]))
        self.assertEqual([pathlib.Path(row["file"]).read_text() for row in rows], paths)

    def test_a_bad_name_fails_its_row(self):
        names = ["../x", "a/../../x", self.directory / "x", "a/", ".", "a\tb", "./.minsalt-fetch.jsonl", "n" * 241]
        rows = self.save(self.lines(*[f"/a\t{name}" for name in names]), code=1)
        self.assertEqual([row["error"][:18] for row in rows], ["the file name must"] * len(names))
        self.assertEqual((self.server.seen, self.list_files()), ([], []))

    def test_a_link_in_the_directory_is_not_followed(self):
        (self.directory / "target").mkdir()
        (self.directory / "link").symlink_to("target")
        self.assertEqual(self.get_names(self.save(self.lines("/a\tlink/a"))), ["link.2/a"])

    def test_the_mirror_layout_follows_host_and_path(self):
        expected = {"/": "index", "/d/b%C3%BCcher/日本.txt": "d/bücher/日本.txt", "/d//x.html?p=1/2#top": "d/x@p=1_2.html",
                    "/%2e%2e/%2E%2E%2fx": "__/.._x", "/a%20b%": "a b%", "/%1b%ff": "%1b%ff", "/" + "é" * 200 + "x": "é" * 119 + "x"}
        rows = self.save(self.lines(*expected), "--layout", "mirror")
        host = f"127.0.0.1_{self.server.server_port}"
        self.assertEqual(self.get_names(rows), [f"{host}/{name}" for name in expected.values()])

    def test_a_file_and_a_directory_may_have_the_same_url_path(self):
        for path, expected in ("/a", "a"), ("/a/b", "a.2/b"), ("/a/c/d", "a.2/c/d"), ("/a/c", "a.2/c.2"):
            [name] = self.get_names(self.save(self.lines(path), "--layout", "mirror"))
            self.assertEqual(name.partition("/")[2], expected)
