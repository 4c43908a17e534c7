"""Patterns, zero bytes and scores on the command line, against hashlib and fnmatch."""
import fnmatch
import hashlib
import json
import os
import pty
import random
import re
import unittest

from local_mpi import ENVIRONMENT, MPIRUN
from long_runs import LongRunTest
from program import MINSALT, run

JOB = ["search", "c{salt}", "--hash", "md5"]
MOST_ZERO_BYTES = ["--best", "--score", "zero-bytes"]


def compute_digest(salt):
    return hashlib.md5(f"c{salt}".encode()).digest()


def get_salts(result):
    return [int(hit["salt"]) for hit in result["hits"]]


class ConditionTest(LongRunTest):
    def test_each_hit_names_the_first_pattern_that_it_matches(self):
        globs = {"0xAb": "ab*", "bXXb": "b??b*", "*def": "*def", "0*00": "0*00", "*c0f.e*": "*c0f?e*"}
        expected = []
        for salt in range(20_000):
            digest = compute_digest(salt).hex()
            if matching := [text for text, glob in globs.items() if fnmatch.fnmatchcase(digest, glob)]:
                expected.append([str(salt), digest, matching[0]])
        self.assertEqual({row[2] for row in expected}, set(globs))
        options = [*JOB, "--count", len(expected), "--contains", "c0f.e"]
        options += [f"--pattern={text}" for text in list(globs)[:-1]]
        self.assertEqual([line.split("\t") for line in run(*options).stdout.splitlines()], expected)
        self.assertEqual([[hit["salt"], hit["digest"], hit["pattern"]] for hit in self.json(*options)["hits"]],
                         expected)

    def test_a_file_of_100000_patterns_is_searched_and_one_more_is_refused(self):
        generator = random.Random(1)
        patterns = [f"{generator.getrandbits(56):014x}" for _ in range(99_998)]
        patterns += [compute_digest(4321).hex()[:11], "*" + compute_digest(1234).hex()[-12:]]
        path = self.folder / "patterns.txt"
        path.write_text("\r\n".join(patterns), encoding="utf-16")
        result = self.json(*JOB, "--pattern-file", path, "--count", 2)
        self.assertEqual([(hit["salt"], hit["pattern"]) for hit in result["hits"]],
                         [("1234", patterns[-1]), ("4321", patterns[-2])])
        self.assert_refused("limit of 100000", *JOB, "--pattern-file", path, "--pattern", "a")

    def test_zero_bytes_count_anywhere_in_the_digest(self):
        expected = [salt for salt in range(5000) if compute_digest(salt).count(0) >= 2]
        result = self.json(*JOB, "--zero-bytes", 2, "--count", len(expected))
        self.assertEqual(get_salts(result), expected)
        self.assertEqual([int(hit["zero_bytes"]) for hit in result["hits"]],
                         [compute_digest(salt).count(0) for salt in expected])

    def test_the_most_zero_bytes_go_to_the_least_salt_of_a_tie(self):
        counts = [compute_digest(salt).count(0) for salt in range(5000)]
        self.assertGreater(counts.count(max(counts)), 1)
        for options in [], ["--threads", 4, "--grain", 7], ["--strategy", "per-item"]:
            with self.subTest(options=options):
                result = self.json(*JOB, *MOST_ZERO_BYTES, "--to", 4999, *options)
                self.assertEqual(get_salts(result), [counts.index(max(counts))])

    def test_best_ends_at_the_best_possible_score_and_its_checkpoint_says_so(self):
        for name, options, ending in [("zeros", MOST_ZERO_BYTES, "0000"), ("lowest", ["--best"], "0000"),
                                      ("pattern", ["--best", "--contains", "ab", "--pattern", "1"], "00ab")]:
            salt = next(salt for salt in range(10**6) if compute_digest(salt).hex().endswith(ending))
            for _ in range(2):
                result = self.json(*JOB, "--digest-bytes", 2, *options, "--checkpoint", self.folder / name)
                self.assertEqual((get_salts(result), result["next"]), ([salt], str(salt + 1)))
            self.assertEqual(result["backend"], "checkpoint")

    def test_a_resumed_search_keeps_its_best_score(self):
        options = [*JOB, *MOST_ZERO_BYTES, "--to", 3_000_000]
        checkpoint = ["--checkpoint", self.folder / "saved"]
        stopped = self.json(*options, *checkpoint, "--strategy", "per-item", "--timeout", 0.05, code=3)
        self.assertLess(int(stopped["next"]), 3_000_000)
        self.assertEqual(self.json(*options, *checkpoint)["hits"], self.json(*options)["hits"])
        self.assert_refused("another job", *JOB, "--best", "--to", 3_000_000, *checkpoint)

    def test_batch_rows_give_the_hits_of_search(self):
        for row, options in [({"pattern": "*c0f*e"}, ["--pattern", "*c0f*e"]),
                             ({"zero-bytes": 2}, ["--zero-bytes", 2]),
                             ({"best": True, "score": "zero-bytes", "to": 9999}, [*MOST_ZERO_BYTES, "--to", 9999])]:
            done = run("batch", "-", stdin=json.dumps({"template": "c{salt}", "hash": "md5", **row}))
            self.assertEqual(json.loads(done.stdout)["hits"], self.json(*JOB, *options)["hits"])

    @unittest.skipUnless(os.path.exists(MINSALT + "-mpi"), "built without MPI")
    def test_mpi_ranks_give_the_hits_of_one_process(self):
        path = self.folder / "patterns.txt"
        path.write_text("".join(f"{number:06x}\n" for number in range(0, 1 << 24, 200_003)))
        for options in (["--pattern-file", path, "--contains", "c0ffee", "--count", 20],
                        [*MOST_ZERO_BYTES, "--to", 3_000_000], [*MOST_ZERO_BYTES, "--digest-bytes", 3]):
            process = self.start(*JOB, *options, "--quiet",
                                 program=[*MPIRUN, "-n", "3", MINSALT + "-mpi"], env=ENVIRONMENT)
            self.assertEqual(process.communicate(timeout=120), (run(*JOB, *options).stdout, ""))

    def test_a_pipe_gets_the_best_hit_of_a_long_search_and_no_status_line(self):
        process = self.start(*JOB, *MOST_ZERO_BYTES, "--threads", 1)
        match = re.fullmatch(r"[^\r\x1b]*best after ([\d.]+) s: (\d+) (\w+) \d+\n", process.stderr.readline())
        self.assertGreaterEqual(float(match[1]), 5)
        self.assertEqual(match[3], compute_digest(int(match[2])).hex())

    def test_a_terminal_gets_a_line_for_a_new_best_hit(self):
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, terminal)
        self.start(*JOB, *MOST_ZERO_BYTES, stderr=terminal)
        shown = b""
        while not re.search(rb"best \d+ zero bytes", shown):
            shown += os.read(reader, 200)
        salt, digest, count = re.search(r"best after [\d.]+ s: (\d+) (\w+) (\d+)\r?\n", shown.decode()).groups()
        expected = compute_digest(int(salt))
        self.assertEqual((digest, int(count)), (expected.hex(), expected.count(0)))
