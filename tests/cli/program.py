"""Runs the program under test."""
import json
import os
import subprocess
import unittest

MINSALT = os.environ["MINSALT"]
SANITIZED = bool(os.environ.get("MINSALT_SANITIZE"))


def run(*args, stdin=None, **options):
    return subprocess.run([MINSALT, *map(str, args)], input=stdin or "", capture_output=True,
                          encoding="utf-8", errors="surrogateescape", timeout=120, **options)


class ProgramTest(unittest.TestCase):
    def json(self, *args, code=0, **options):
        done = run(*args, "--json", **options)
        self.assertEqual(done.returncode, code, done.stderr)
        return json.loads(done.stdout)

    def assert_refused(self, cause, *args, **options):
        """Exit 2, nothing on stdout, and one line on stderr that holds `cause`."""
        done = run(*args, **options)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertEqual(done.stderr.count("\n"), 1, done.stderr)
        self.assertIn(cause, done.stderr)
