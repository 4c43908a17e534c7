"""The encoded salt, streamed JSON, and resume hints."""
import json
import re
import signal
import subprocess
import unittest

from long_runs import LongRunTest, limit_file_size
from program import MINSALT, SANITIZED, run

EVERY_SALT = ["search", "x{salt}", "--hash", "md5", "--zero-bits", 0, "--json", "--count"]


class EncodedSaltTest(LongRunTest):
    def test_json_has_the_salt_as_hashed(self):
        for options, expected in [
            ([], {"salt_hex": "343738", "salt_text": "478"}),
            (["--encoding", "hex"], {"salt_hex": "316465", "salt_text": "1de"}),
            (["--encoding", "le32"], {"salt_hex": "de010000"}),
        ]:
            job = ["a{salt}", "--zero-bits", 0, *options]
            for hit in self.json("search", *job, "--from", 478)["hits"][0], self.json("verify", *job, "--salt", 478):
                with self.subTest(options):
                    self.assertEqual({key: hit[key] for key in hit if key.startswith("salt_")}, expected)

    def test_text_has_a_third_column_where_the_salt_text_differs(self):
        for options, expected in [
            ([], [[], []]), (["--encoding", "hex"], [[], ["a"]]), (["--width", 2], [["09"], []]),
            (["--encoding", "be64"], [[], []]), (["--alphabet", "\n\t"], [[r"\t\n\n\t"], [r"\t\n\t\n"]]),
        ]:
            with self.subTest(options):
                done = run("search", "a{salt}", "--zero-bits", 0, "--from", 9, "--count", 2, *options)
                self.assertEqual([line.split("\t")[2:] for line in done.stdout.splitlines()], expected)
        self.assertIn("\nsalt_text\t1de\n", run("verify", "a{salt}", "--encoding", "hex", "--salt", 478).stdout)


class StreamedJsonTest(LongRunTest):
    def assert_consecutive_salts(self, result, count):
        self.assertEqual([int(hit["salt"]) for hit in result["hits"]], list(range(count)))

    def test_a_large_result_has_the_keys_of_a_small_one(self):
        small, large = (json.loads(run(*EVERY_SALT, count).stdout) for count in (3, 30_000))
        self.assertEqual(list(small)[:6], ["status", "hits", "next", "hashes", "seconds", "backend"])
        self.assertCountEqual(large, small)
        self.assertEqual((large["status"], large["next"]), ("found", "30000"))
        self.assert_consecutive_salts(large, 30_000)

    @unittest.skipIf(SANITIZED, "the sanitizers retain freed memory")
    def test_memory_does_not_grow_with_the_hit_count(self):
        saving = [*EVERY_SALT, 2_000_000, "--checkpoint", self.folder / "saved"]
        for name, args in [("plain", saving[:-2]), ("saving", saving), ("resumed", saving)]:
            # wait4() would also count this interpreter's memory, which the child has until exec.
            done = subprocess.run(["time", "-f", "%M", MINSALT, *map(str, args)], check=True,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            # A hit takes 8 bytes until it is saved.
            self.assertLess(int(done.stderr), (56 if name == "saving" else 40) << 10, name)

    def test_a_stopped_stream_is_one_object(self):
        process = self.start(*EVERY_SALT, 10_000_000)
        first_byte = process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        result = json.loads(first_byte + process.stdout.read())
        self.assertEqual((process.wait(), result["status"]), (130, "stopped"))
        self.assert_consecutive_salts(result, int(result["next"]))

    def test_a_failed_save_leaves_one_object_with_the_hits(self):
        for count in 500, 30_000:
            done = run(*EVERY_SALT, count, "--checkpoint", self.folder / str(count), preexec_fn=limit_file_size(300))
            self.assertEqual(done.returncode, 2)
            self.assertIn("cannot write checkpoint", done.stderr)
            self.assert_consecutive_salts(json.loads(done.stdout), count)


class ResumeHintTest(LongRunTest):
    def stop_best_search(self, *options):
        """The best digest of a search that is stopped once it has one, and its stderr."""
        timeout = 0.02
        while not (done := run("search", "x{salt}", "--best", *options, "--timeout", timeout)).stdout:
            timeout *= 2
        self.assertEqual(done.returncode, 3)
        return done.stdout.split()[1], done.stderr

    def test_the_bound_excludes_a_tie(self):
        digest, errors = self.stop_best_search()
        self.assertEqual(re.search(r"--from \d+ --below (\w+)", errors)[1], f"{int(digest, 16) - 1:064x}")

    def test_the_bound_of_the_zero_bytes_score_excludes_a_tie(self):
        digest, errors = self.stop_best_search("--score", "zero-bytes")
        self.assertEqual(int(re.search(r"--from \d+ --zero-bytes (\d+)", errors)[1]),
                         bytes.fromhex(digest).count(0) + 1)

    def test_a_best_digest_that_cannot_improve_ends_the_search(self):
        for options, digest in (["--mask", "ff=00"], "00"), (["--prefix", "a0"], "a0"):
            result = self.json("search", "x{salt}", "--best", "--digest-bytes", 1, *options)
            self.assertEqual((result["status"], result["hits"][0]["digest"]), ("found", digest))
