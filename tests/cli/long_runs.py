"""For tests that signal, kill and restart the program."""
import pathlib
import resource
import subprocess
import tempfile
import time

from program import MINSALT, ProgramTest

# Finds hits all the time, and never enough.
ENDLESS = ["search", "x{salt}", "--hash", "md5", "--zero-bits", 16, "--count", 10_000_000]


def limit_file_size(size):
    """For preexec_fn: a write past `size` fails, as on a full disk."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def watermark(checkpoint):
    lines = checkpoint.read_text().splitlines() if checkpoint.exists() else []
    return int(lines[2].removeprefix("next ")) if lines else None


class LongRunTest(ProgramTest):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *args, program=(MINSALT,), **options):
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        process = self.enterContext(
            subprocess.Popen([*program, *map(str, args)], text=True, **{**pipes, **options}))
        self.addCleanup(process.terminate)
        return process

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)

    def assert_all_hits_kept(self, checkpoint):
        """ENDLESS's checkpoint holds exactly the hits below its watermark."""
        saved = self.json(*ENDLESS, "--checkpoint", checkpoint, "--timeout", 0, code=3)
        self.assertGreater(int(saved["next"]), 0)
        # The last stretch is enough, and takes less time than the runs before it did.
        start = max(0, int(saved["next"]) - 2_000_000)
        fresh = self.json(*ENDLESS, "--from", start, "--to", int(saved["next"]) - 1, code=1)
        self.assertEqual([hit for hit in saved["hits"] if int(hit["salt"]) >= start], fresh["hits"])
