"""Runs the known answers in the JSON Lines files of $MINSALT_VECTORS, on the CPU and on a device.

A case has `name`, `args`, the expected `salts` and first `digest`, and optionally `stdin`.
"""
import json
import os
import unittest

from pocl import DEVICE_IDS
from program import SANITIZED, ProgramTest, run

PATHS = [path for path in os.environ.get("MINSALT_VECTORS", "").split(os.pathsep) if path]


@unittest.skipIf(SANITIZED or not PATHS, "needs MINSALT_VECTORS and a build without a sanitizer")
class VectorsTest(ProgramTest):
    def test_every_case_on_the_cpu_and_on_a_device(self):
        cases = []
        for path in PATHS:
            with open(path, encoding="utf-8", newline="\n") as file:
                cases += map(json.loads, file)
        self.assertGreater(len(cases), 0)
        for case in cases:
            # Each salt length is a kernel to compile, so the device starts at the first hit's.
            narrowing = []
            if case["salts"] and "--from" not in case["args"]:
                narrowing = ["--from", 10 ** (len(case["salts"][0]) - 1) // 2 * 2]
            for options in ["--device", "cpu"], ["--device", DEVICE_IDS[0], *narrowing]:
                with self.subTest(case["name"], options=options):
                    done = run(*case["args"], *options, "--json", stdin=case.get("stdin"))
                    hits = json.loads(done.stdout)["hits"]
                    self.assertEqual([hit["salt"] for hit in hits], case["salts"])
                    if hits:
                        self.assertEqual(hits[0]["digest"], case["digest"])
