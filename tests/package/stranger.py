"""A scratch folder outside the checkout, and commands that must succeed in it."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD"])
PREFIX = Path(os.environ["PREFIX"])
# As LD_LIBRARY_PATH, it selects Debian's libstdc++ and libgcc_s even where GCC 16's are the default.
DEBIAN_LIBRARY_DIRECTORY = Path(
    subprocess.check_output(["gcc-12", "-print-file-name=libstdc++.so.6"], text=True).strip()).resolve().parent


class StrangerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def output(self, *command, cwd=None, **environment):
        done = subprocess.run(command, cwd=cwd or self.folder, capture_output=True, text=True,
                              env={**os.environ, **{key: str(value) for key, value in environment.items()}})
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}")
        return done.stdout

    def build(self, source, name, *options, targets=("all",)):
        self.output("cmake", "-G", "Ninja", "-S", source, "-B", name, *options)
        self.output("cmake", "--build", name, "--parallel", str(os.cpu_count()), "--target", *targets)
        return self.folder / name
