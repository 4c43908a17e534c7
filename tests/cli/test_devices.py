"""--device, on two PoCL devices."""
import json
import os
import random
import signal
import subprocess
import unittest

from local_mpi import ENVIRONMENT, MPIRUN
from long_runs import LongRunTest, watermark
from pocl import DEVICE_IDS, POCL
from program import MINSALT, SANITIZED, run

FIRST, SECOND = DEVICE_IDS
# One salt length, so one kernel.
JOB = ["search", "device{salt}", "--hash", "md5", "--width", 12, "--zero-bits", 20]
GENESIS = ("01" + "00" * 35 + "3ba3edfd7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a"
           "29ab5f49ffff001d00000000")


def get_device_ids(result):
    return [device["id"] for device in result["devices"]]


class WithoutDevicesTest(LongRunTest):
    def setUp(self):
        super().setUp()
        self.env = {**os.environ, "OCL_ICD_VENDORS": str(self.folder), "CUDA_VISIBLE_DEVICES": ""}

    def test_the_default_runs_on_the_cpu(self):
        result = self.json("search", "x{salt}", "--zero-bits", 60, "--timeout", 0.2, code=3, env=self.env)
        self.assertEqual(result["devices"], [{"id": "cpu", "hashes": result["hashes"]}])
        self.assertEqual(self.json("info", env=self.env)["devices"], [])

    def test_a_device_that_is_not_there_is_refused_with_the_cause(self):
        for devices, cause in [("gpu", "no GPU was found; cuda: "), ("cpu,cuda:0", "cuda:0: "),
                               ("tpu", '"tpu": expected cpu'), ("auto,cpu", "auto by itself"), ("", "empty")]:
            self.assert_refused(cause, *JOB, "--device", devices, env=self.env)


@unittest.skipIf(SANITIZED, "PoCL is not built for the sanitizers")
class DevicesTest(LongRunTest):
    def assert_same_as_cpu(self, devices, *args, **options):
        expected = run(*args, "--device", "cpu", "--json", **options)
        result = self.json(*args, "--device", devices, code=expected.returncode, **options)
        for key in "status", "hits", "next":
            self.assertEqual(result[key], json.loads(expected.stdout)[key])
        return result

    def test_info_lists_each_device(self):
        self.assertIn(FIRST, get_device_ids(self.json("info")))
        self.assertIn(f"device    {FIRST} ", run("info").stdout)

    def test_random_jobs_on_a_device_alone_cross_every_boundary(self):
        generator = random.Random(1)
        for edge, encoding in [(2**32, "le64"), (2**64 - 1, "dec"), (10**6, "dec"), (16**5, "hex")]:
            goal = generator.choice([["--best"], ["--zero-bits", generator.randrange(9), "--count", 10**6]])
            args = ["search", "x" * generator.randrange(100) + "{salt}" + "y" * generator.randrange(90),
                    "--hash", generator.choice(["md5", "sha1"]), "--encoding", encoding, *goal,
                    "--from", edge - 20_000, "--to", min(edge + 20_000, 2**64 - 1)]
            with self.subTest(args=args):
                self.assertEqual(get_device_ids(self.assert_same_as_cpu(FIRST, *args)), [FIRST])

    def test_every_format_runs_on_a_device(self):
        event = json.dumps({"pubkey": "ab" * 32, "created_at": 1, "kind": 1, "tags": [], "content": "x"})
        for args in [["bitcoin", GENESIS, "--from", 2083200000],
                     ["create2", "--deployer", "11" * 20, "--init-code-hash", "22" * 32,
                      "--prefix", "aBc", "--case-sensitive", "--count", 3],
                     ["hashcash", "me", "--bits", 14, "--date", "270101", "--rand", "abcd", "--from", 10**6],
                     ["nostr", "--bits", 12, "--from", 10**6]]:
            with self.subTest(args[0]):
                self.assertEqual(self.assert_same_as_cpu(FIRST, *args, stdin=event)["backend"],
                                 FIRST.split(":")[0])

    def start_until_saved(self, program, devices):
        """Runs JOB until its checkpoint has moved twice, stops it, and returns its result."""
        checkpoint = self.folder / "saved"
        process = self.start(*JOB, "--count", 10**7, "--device", devices, "--checkpoint", checkpoint,
                             "--json", "--threads", 1, program=program)
        self.wait_until(lambda: watermark(checkpoint))
        first_watermark = watermark(checkpoint)
        self.wait_until(lambda: watermark(checkpoint) > first_watermark)
        process.send_signal(signal.SIGTERM)
        output, errors = process.communicate(timeout=60)
        self.assertEqual(process.returncode, 143, errors)
        return json.loads(output)

    def assert_hits_match_cpu(self, result):
        start = max(0, int(result["next"]) - 200_000_000)
        expected = self.json(*JOB, "--count", 10**7, "--from", start, "--to", int(result["next"]) - 1,
                             "--device", "cpu", code=1)
        self.assertGreater(len(expected["hits"]), 0)
        self.assertEqual([hit for hit in result["hits"] if int(hit["salt"]) >= start], expected["hits"])

    def test_two_devices_work_beside_the_cpu_through_a_stop_and_a_resume(self):
        # A run may end before a device's first compile does.
        used_ids = set()
        for _ in range(10):
            result = self.start_until_saved([MINSALT], f"cpu,{FIRST},{SECOND}")
            used_ids.update(get_device_ids(result))
            if len(used_ids) == 3:
                break
        self.assertEqual(used_ids, {"cpu", FIRST, SECOND})
        self.assert_hits_match_cpu(result)

    def test_a_batch_runs_every_row_on_the_device(self):
        rows = "".join(f'{{"template":"device{{salt}}","zero-bits":{bits}}}\n' for bits in (14, 15, 16))
        results = [[json.loads(line) for line in run("batch", "-", "--hash", "md5", "--width", 12,
                                                      "--device", devices, stdin=rows).stdout.splitlines()]
                   for devices in ("cpu", FIRST)]
        self.assertEqual([get_device_ids(row) for row in results[1]], [[FIRST]] * 3)
        self.assertEqual(*([row["hits"] for row in result] for result in results))

    @unittest.skipUnless(os.path.exists(MINSALT + "-mpi"), "built without MPI")
    def test_ranks_on_one_machine_split_its_devices(self):
        # The third rank gets no device, and its ranges go to the others.
        done = subprocess.run([*MPIRUN, "-n", "3", MINSALT + "-mpi", *map(str, JOB), "--count", "20",
                               "--json", "--device", f"{FIRST},{SECOND}"], env={**ENVIRONMENT, **POCL},
                              capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, 0, done.stderr)
        result = json.loads(done.stdout)
        self.assertEqual(result["hits"], self.json(*JOB, "--count", 20, "--device", "cpu")["hits"])
        self.assertIn(f"rank1/{SECOND}", get_device_ids(result))
        self.assertLessEqual(set(get_device_ids(result)), {FIRST, f"rank1/{SECOND}"})

    def test_tune_measures_a_device(self):
        result = self.json("tune", "--hash", "md5", "--device", FIRST, "--seconds", 0.2, "--grains", 4096,
                           "--no-save")
        self.assertEqual(get_device_ids(result), [FIRST])
        self.assertGreater(result["devices"][0]["throughput"], 0)
