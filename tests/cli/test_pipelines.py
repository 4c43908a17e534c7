"""--then and the hashes with 64-bit words, against Python's own hashes."""
import hashlib
import itertools
import json
import pathlib
import re
import tempfile

from program import ProgramTest, run

PIPELINE = ["search", "stage{salt}", "--then", "blake2b:00{digest:7}ff", "--then", "sha512:{digest}"]


def compute_pipeline_digest(salt):
    first = hashlib.sha256(f"stage{salt}".encode()).digest()
    return hashlib.sha512(hashlib.blake2b(b"\0" + first[-7:] + b"\xff").digest()).hexdigest()


def find_least_hits(compute_digest, count):
    """The first `count` salts whose digest ends with two zero digits, with their digests."""
    hits = ((str(salt), compute_digest(salt)) for salt in itertools.count())
    return list(itertools.islice((hit for hit in hits if hit[1].endswith("00")), count))


def get_hits(result):
    return [(hit["salt"], hit["digest"]) for hit in result["hits"]]


class PipelineTest(ProgramTest):
    def setUp(self):
        self.directory = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_each_hash_with_the_salt_across_a_block_boundary(self):
        for name, block_size in ("sha512", 128), ("sha3-256", 136), ("blake2b", 128):
            with self.subTest(name):
                before = "p" * (block_size - 2)
                expected = find_least_hits(
                    lambda salt: hashlib.new(name.replace("-", "_"), f"{before}{salt}s".encode()).hexdigest(), 8)
                result = self.json("search", before + "{salt}s", "--hash", name, "--suffix", "00", "--count", 8)
                self.assertEqual(get_hits(result), expected)

    def test_stages_run_in_order_and_conditions_test_the_last_digest(self):
        expected = find_least_hits(compute_pipeline_digest, 3)
        self.assertEqual(get_hits(self.json(*PIPELINE, "--suffix", "00", "--count", 3)), expected)
        verified = self.json("verify", *PIPELINE[1:], "--suffix", "00", "--salt", expected[0][0])
        self.assertEqual(verified["digest"], expected[0][1])

    def test_a_checkpoint_restores_a_pipeline_and_rejects_another(self):
        options = ["--suffix", "00", "--count", 3, "--checkpoint", self.directory / "saved"]
        for _ in range(2):
            self.assertEqual(get_hits(self.json(*PIPELINE, *options)), find_least_hits(compute_pipeline_digest, 3))
        self.assert_refused("job", *PIPELINE[:-1], "sha512:{digest:63}", *options)

    def test_a_batch_restores_a_result_with_a_64_byte_digest(self):
        rows, output = self.directory / "rows.jsonl", self.directory / "results.jsonl"
        rows.write_text(json.dumps({"template": "{salt}", "then": "sha512:{digest}", "suffix": "00", "count": 2}))
        expected = find_least_hits(
            lambda salt: hashlib.sha512(hashlib.sha256(str(salt).encode()).digest()).hexdigest(), 2)
        contents = []
        for _ in range(2):
            done = run("batch", rows, "--output", output)
            self.assertEqual(done.returncode, 0, done.stderr)
            contents.append(output.read_text())
        self.assertEqual(get_hits(json.loads(contents[0])), expected)
        self.assertEqual(contents[1], contents[0])

    def test_the_help_lists_every_hash_that_is_accepted(self):
        names = run("search", "{salt}", "--best", "--hash", "none").stderr.split("expected ")[1]
        help_line, = (line for line in run("search", "--help").stdout.splitlines() if "--hash NAME" in line)
        self.assertIn("sha256 (default)", help_line)
        self.assertEqual(re.findall(r"\S*\d[\w-]*", help_line), re.findall(r"\S*\d[\w-]*", names))
