import errno
import json
import os
import random
import signal
import subprocess
import time

from long_runs import ENDLESS, LongRunTest, limit_file_size, watermark
from program import run


class CheckpointTest(LongRunTest):
    def setUp(self):
        super().setUp()
        self.file = self.folder / "saved"
        self.saving = [*ENDLESS, "--checkpoint", self.file]

    def test_kills_at_random_moments_lose_no_hit(self):
        began = time.monotonic()
        run(*self.saving, "--timeout", 0.005)
        lifetime = time.monotonic() - began
        moments = random.Random(1)
        for attempt in range(30):
            before = watermark(self.file)
            process = self.start(*self.saving, "--timeout", 0.005, "--threads", 1 + attempt % 3,
                                 stdout=subprocess.DEVNULL)
            time.sleep(moments.uniform(0, 1.5 * lifetime))
            process.kill()
            self.assertIn(process.wait(), (3, -signal.SIGKILL), process.stderr.read())
            self.assertGreaterEqual(watermark(self.file), before)
        run(*self.saving, "--timeout", 0.02)
        self.assert_all_hits_kept(self.file)
        self.assertEqual(os.listdir(self.folder), ["saved"])

    def test_a_running_search_saves_by_itself_and_holds_the_file(self):
        process = self.start(*self.saving, "--threads", 1, stdout=subprocess.DEVNULL)
        self.wait_until(lambda: watermark(self.file))
        self.assert_refused("in use", *self.saving)
        process.kill()
        process.wait()
        self.assert_all_hits_kept(self.file)

    def test_a_signal_saves_the_position_that_it_prints(self):
        for number in signal.SIGINT, signal.SIGTERM:
            self.file.unlink(missing_ok=True)
            process = self.start(*self.saving)
            process.stdout.readline()
            process.send_signal(number)
            _, errors = process.communicate()
            self.assertEqual(process.returncode, 128 + number)
            self.assertIn(f"all salts below {watermark(self.file)} are checked and saved", errors)
            self.assert_all_hits_kept(self.file)

    def test_a_finished_checkpoint_answers_at_once(self):
        for code, job in (0, ["--count", 3]), (1, ["--count", 99, "--to", 999]):
            self.file.unlink(missing_ok=True)
            command = ["search", "a{salt}", "--zero-bits", 8, *job]
            plain = run(*command)
            for _ in range(2):
                saved = run(*command, "--checkpoint", self.file)
                self.assertEqual((saved.returncode, saved.stdout), (code, plain.stdout))
            self.assertEqual(self.json(*command, "--checkpoint", self.file, code=code)["hashes"], "0")

    def test_a_file_that_is_not_this_job_s_is_left_as_it_is(self):
        run("search", "other{salt}", "--zero-bits", 8, "--checkpoint", self.file)
        other = self.file.read_text()
        for text, cause in (other, "another job"), (other[:-9], "corrupt"), ("notes", "not a minsalt"):
            self.file.write_text(text)
            self.assert_refused(cause, *self.saving)
            self.assertEqual(self.file.read_text(), text)

    def test_letter_case_is_part_of_a_create2_job(self):
        command = ["create2", "--deployer", "11" * 20, "--init-code-hash", "22" * 32,
                   "--checkpoint", self.file, "--case-sensitive", "--prefix"]
        self.assertEqual(run(*command, "aB").returncode, 0)
        self.assert_refused("another job", *command, "Ab")

    def test_a_stamp_that_could_not_be_resumed_is_refused(self):
        self.assert_refused("--rand", "hashcash", "me", "--checkpoint", self.file)

    def test_what_cannot_be_a_checkpoint_is_refused_at_once(self):
        os.mkfifo(self.folder / "pipe")
        with self.file.open("w") as huge:
            huge.truncate(1 << 40)
        for path, cause in [(self.folder / "pipe", "not a regular file"), (self.file, "limit"),
                            (self.folder, "Is a directory"), ("", "empty"),
                            (self.folder / "no" / "file", "No such file")]:
            self.assert_refused(cause, *ENDLESS, "--checkpoint", path)

    def test_only_an_unsupported_directory_sync_is_tolerated(self):
        commands = [["search", "{salt}", "--checkpoint"], ["batch", "-", "--output"]]
        for error, exit_code in (errno.EINVAL, 0), (errno.ENOTSUP, 0), (errno.EIO, 2):
            environment = os.environ | {"LD_PRELOAD": os.environ["FAILING_DIRECTORY_SYNC"],
                                        "ASAN_OPTIONS": "verify_asan_link_order=0",
                                        "DIRECTORY_SYNC_ERRNO": str(error)}
            for command in commands:
                with self.subTest(error=error, command=command):
                    self.file.unlink(missing_ok=True)
                    done = run(*command, self.file, "--zero-bits", 8, stdin='{"template":"{salt}"}', env=environment)
                    self.assertEqual(done.returncode, exit_code, done.stderr)

    def test_a_full_disk_is_an_error_and_keeps_the_save_before(self):
        command = ["search", "{salt}", "--zero-bits", 0, "--count", 500, "--checkpoint", self.file]
        self.assert_refused("cannot write checkpoint", *command, "--json", preexec_fn=limit_file_size(10))
        # The first save fits and the last does not: the answer is printed before the error.
        done = run(*command, "--json", preexec_fn=limit_file_size(300))
        self.assertEqual(done.returncode, 2)
        self.assertIn("cannot write checkpoint", done.stderr)
        result = json.loads(done.stdout)
        self.assertEqual((result["status"], len(result["hits"])), ("found", 500))
        self.assertEqual(watermark(self.file), 0)
        self.assertEqual(os.listdir(self.folder), ["saved"])
        self.assertEqual(len(self.json(*command)["hits"]), 500)
