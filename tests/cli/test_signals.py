"""Signals while the standard streams are blocked or hung up."""
import fcntl
import json
import os
import pty
import re
import select
import signal
import subprocess
import termios

from long_runs import ENDLESS, LongRunTest, watermark
from program import run

EVERY_SALT = ["search", "x{salt}", "--zero-bits", 0, "--count", 10_000_000]


class SignalTest(LongRunTest):
    def setUp(self):
        super().setUp()
        self.checkpoint = self.folder / "checkpoint"

    def terminate_without_reading(self, process):
        """Sends SIGTERM once the stdout pipe is full, and waits without reading it."""
        with open(f"/proc/{process.pid}/fd/1", "wb") as pipe:
            self.wait_until(lambda: not select.select([], [pipe], [], 0)[1])
        process.terminate()
        self.assertEqual(process.wait(timeout=60), 143)

    def test_sighup_prints_the_best_hit_and_saves_the_checkpoint(self):
        process = self.start("search", "x{salt}", "--best", "--checkpoint", self.checkpoint)
        self.wait_until(lambda: watermark(self.checkpoint))
        process.send_signal(signal.SIGHUP)
        output, errors = process.communicate()
        self.assertEqual(process.returncode, 129)
        self.assertIn(f"all salts below {watermark(self.checkpoint)} are checked and saved", errors)
        self.assertIn(output.split()[0], self.checkpoint.read_text().split())

    def test_an_ignored_sighup_stays_ignored(self):
        process = self.start(*ENDLESS, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        process.stdout.readline()
        process.send_signal(signal.SIGHUP)
        process.terminate()
        process.communicate()
        self.assertEqual(process.returncode, 143)

    def test_a_terminal_hangup_saves_the_checkpoint(self):
        master, slave = pty.openpty()
        process = self.start("search", "x{salt}", "--best", "--checkpoint", self.checkpoint,
                             stdin=slave, stdout=slave, stderr=slave, start_new_session=True,
                             preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(slave)
        status = b""
        while not (match := re.search(rb"next salt (\d+)\x1b", status)):
            status += os.read(master, 200)
        os.close(master)
        self.assertEqual(process.wait(timeout=60), 129)
        self.assertGreaterEqual(watermark(self.checkpoint), int(match[1]))

    def test_a_closed_stdout_saves_the_checkpoint(self):
        process = self.start(*EVERY_SALT, "--checkpoint", self.checkpoint)
        process.stdout.readline()
        process.stdout.close()
        self.assertEqual(process.wait(timeout=60), 2)
        self.assertIn("Broken pipe", process.stderr.read())
        self.assertGreater(watermark(self.checkpoint), 0)

    def test_sigterm_with_blocked_stdout_saves_every_hit(self):
        for options, stderr in ([], subprocess.STDOUT), (["--json"], subprocess.PIPE):
            with self.subTest(options):
                self.checkpoint.unlink(missing_ok=True)
                command = [*EVERY_SALT, "--checkpoint", self.checkpoint]
                process = self.start(*command, *options, stderr=stderr)
                self.terminate_without_reading(process)
                saved_count = watermark(self.checkpoint)
                self.assertGreater(saved_count, 0)
                resumed = run(*command, "--timeout", 0).stdout.splitlines()
                self.assertEqual([int(line.split()[0]) for line in resumed], list(range(saved_count)))

    def test_the_hint_after_blocked_stdout_resumes_at_the_first_unprinted_hit(self):
        process = self.start(*EVERY_SALT)
        self.terminate_without_reading(process)
        output, errors = process.communicate()
        self.assertRegex(output, r"\t[0-9a-f]{64}\n\Z")
        line_count = output.count("\n")
        self.assertIn(f"--from {line_count} --count {10_000_000 - line_count}\n", errors)

    def test_sigterm_ends_a_batch_with_blocked_stdout(self):
        rows = self.folder / "rows.jsonl"
        rows.write_text('{"template":"x{salt}","zero-bits":0}\n' * 5000)
        process = self.start("batch", rows)
        self.terminate_without_reading(process)
        statuses = [json.loads(line)["status"] for line in process.stdout]
        self.assertEqual(set(statuses), {"found"})
        self.assertIn(f"interrupted after {len(statuses)} rows", process.stderr.read())
