"""Files that released builds wrote, in tests/released, must open in every later build."""
import json
import os
import pathlib
import shutil

from long_runs import LongRunTest, watermark
from program import SANITIZED, run

RELEASE = pathlib.Path(__file__).parent.parent / "released" / "f509ff7"
CHECKPOINTS = [json.loads(line) for line in (RELEASE / "checkpoints.jsonl").read_text().splitlines()]


class ReleasedFilesTest(LongRunTest):
    def copy_sample(self, name):
        return pathlib.Path(shutil.copy(RELEASE / name, self.folder))

    def test_a_checkpoint_opens_with_its_position_and_hits(self):
        for case in CHECKPOINTS:
            with self.subTest(case["file"]):
                path = self.copy_sample(case["file"])
                result = self.json(*case["args"], "--checkpoint", path, "--timeout", 0, code=3)
                self.assertEqual(int(result["next"]), watermark(RELEASE / case["file"]))
                self.assertEqual([hit["salt"] for hit in result["hits"]],
                                 (RELEASE / case["file"]).read_text().splitlines()[3:-1])
                self.assertEqual(path.read_bytes(), (RELEASE / case["file"]).read_bytes())

    def test_a_checkpoint_resumes_to_the_released_answer(self):
        if SANITIZED:
            self.skipTest("600 million hashes are too slow under a sanitizer")
        for case in CHECKPOINTS:
            with self.subTest(case["file"]):
                result = self.json(*case["args"], "--checkpoint", self.copy_sample(case["file"]))
                self.assertEqual([hit["salt"] for hit in result["hits"]], case["salts"])

    def test_a_batch_output_keeps_its_results_and_gains_the_missing_row(self):
        output = self.copy_sample("jobs.out.jsonl")
        stored_lines = output.read_text().splitlines()
        done = run("batch", RELEASE / "jobs.csv", "--output", output)
        self.assertEqual(done.returncode, 2, done.stderr)
        lines = output.read_text().splitlines()
        self.assertEqual([(row["id"], row["status"]) for row in map(json.loads, lines)],
                         list(zip("abcde", ["found", "error", "exhausted", "error", "found"])))
        self.assertEqual([lines[0], lines[2]], [stored_lines[0], stored_lines[2]])

    def test_a_profile_loads_without_a_warning(self):
        (self.folder / "minsalt").mkdir()
        shutil.copy(RELEASE / "profile.json", self.folder / "minsalt")
        done = run("info", "--json", env={**os.environ, "XDG_CONFIG_HOME": str(self.folder)})
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        [entry] = json.loads(done.stdout)["profile"]["entries"]
        self.assertEqual((entry["hash"], entry["threads"], entry["grain"]), ("md5", 2, "65536"))
