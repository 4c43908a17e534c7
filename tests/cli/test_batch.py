import hashlib
import itertools
import json
import os
import pty
import random
import re
import signal
import subprocess
import time

from long_runs import LongRunTest, limit_file_size
from program import SANITIZED, run


def least_salt(start):
    """For 8 zero bits of SHA-256."""
    return next(n for n in itertools.count() if hashlib.sha256(f"{start}{n}".encode()).digest()[0] == 0)


def parse(text):
    return [json.loads(line) for line in text.splitlines()]


def answers(text):
    return [(row["id"], row["job"], row["status"], row.get("hits")) for row in parse(text)]


class BatchTest(LongRunTest):
    def setUp(self):
        super().setUp()
        self.input = self.folder / "jobs.csv"
        self.output = self.folder / "results.jsonl"
        self.command = ["batch", self.input, "--zero-bits", 8]

    def write_rows(self, count):
        self.input.write_text("id,template\n" + "".join(f"r{n},{n}:{{salt}}\n" for n in range(count)))

    def test_rows_give_hashlib_s_answers_in_order(self):
        self.write_rows(200)
        done = run(*self.command)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual([(row["id"], int(row["hits"][0]["salt"])) for row in parse(done.stdout)],
                         [(f"r{n}", least_salt(f"{n}:")) for n in range(200)])

    def test_it_answers_each_row_while_stdin_is_open(self):
        process = self.start("batch", "-", "--zero-bits", 8)
        for name in 7, "\x1b[2J\"é\n", None:
            print(json.dumps({"id": name, "template": "é {salt}"}), file=process.stdin, flush=True)
            row = json.loads(process.stdout.readline())
            self.assertEqual((row["id"], int(row["hits"][0]["salt"])), (name, least_salt("é ")))
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), 130)

    def test_the_exit_code_is_the_worst_row_s_also_on_a_second_run(self):
        rows = {"found": "{salt},0,", "exhausted": "{salt},99,0", "stopped": "{salt},99,",
                "error": "{salt},x,"}
        for count, code in enumerate([0, 1, 3, 2], start=1):
            self.input.write_text("\n".join(["template,zero-bits,to", *list(rows.values())[:count]]))
            for _ in range(2):
                done = run("batch", self.input, "--timeout", 0.3, "--output", self.output)
                self.assertEqual((done.returncode, done.stdout), (code, ""), done.stderr)
        results = parse(self.output.read_text())
        self.assertEqual([row["status"] for row in results], list(rows))
        self.assertRegex(results[-1]["error"], "^line 5: invalid --zero-bits ")

    def test_kills_at_random_moments_lose_and_double_no_row(self):
        self.write_rows(300 if SANITIZED else 10_000)
        began = time.monotonic()
        expected = answers(run(*self.command).stdout)
        lifetime = time.monotonic() - began
        moments = random.Random(2)
        for _ in range(12):
            process = self.start(*self.command, "--output", self.output)
            time.sleep(moments.uniform(0, lifetime / 2))
            process.kill()
            self.assertIn(process.wait(), (0, -signal.SIGKILL), process.stderr.read())
        self.assertEqual(run(*self.command, "--output", self.output).returncode, 0)
        self.assertEqual(answers(self.output.read_text()), expected)

    def test_kills_while_replacing_error_rows_lose_no_result(self):
        row_count = 300 if SANITIZED else 6000
        self.write_rows(row_count)
        corrected = self.input.read_text()
        expected = answers(run(*self.command).stdout)
        self.input.write_text(corrected.replace("0:{salt}", "0:"))
        start_time = time.monotonic()
        self.assertEqual(run(*self.command, "--output", self.output).returncode, 2)
        duration = time.monotonic() - start_time
        self.input.write_text(corrected)
        finished_lines = set()
        generator = random.Random(3)
        for _ in range(12):
            finished_lines |= {line for line in self.output.read_text().split("\n")[:-1] if '"found"' in line}
            process = self.start(*self.command, "--output", self.output)
            time.sleep(generator.uniform(0, duration))
            process.kill()
            self.assertIn(process.wait(), (0, -signal.SIGKILL), process.stderr.read())
        self.assertEqual(run(*self.command, "--output", self.output).returncode, 0)
        self.assertEqual(answers(self.output.read_text()), expected)
        self.assertLessEqual(finished_lines, set(self.output.read_text().splitlines()))

    def test_a_stopped_row_finishes_under_a_longer_timeout(self):
        self.write_rows(2)
        self.assertEqual(run(*self.command, "--output", self.output, "--timeout", 0).returncode, 3)
        self.assertEqual(run(*self.command, "--output", self.output, "--timeout", 100).returncode, 0)
        self.assertEqual(answers(self.output.read_text()), answers(run(*self.command).stdout))

    def test_saved_stdout_resumes_with_the_best_hit_and_the_hits_so_far(self):
        for options in ["--best", "--digest-bytes", 8], ["--zero-bits", 10, "--count", 10_000_000]:
            with self.subTest(options):
                self.write_rows(1)
                command = ["batch", self.input, "--threads", 1, *options]
                first = run(*command, "--timeout", 0.2)
                self.assertIn("save this output to a file and run again with --output", first.stderr)
                self.output.write_text(first.stdout)
                self.assertEqual(run(*command, "--timeout", 0.1, "--output", self.output).returncode, 3)
                [resumed] = parse(self.output.read_text())
                self.assertEqual(int(resumed["next"]),
                                 int(json.loads(first.stdout)["next"]) + int(resumed["hashes"]))
                expected = json.loads(run(*command, "--to", int(resumed["next"]) - 1).stdout)
                self.assertEqual(resumed["hits"], expected["hits"])

    def test_time_under_sigstop_does_not_count_against_the_timeout(self):
        self.input.write_text("template\n{salt}\n")
        process = self.start("batch", self.input, "--zero-bits", 80, "--timeout", 2)
        self.assertIn("warning", process.stderr.readline())
        process.send_signal(signal.SIGSTOP)
        time.sleep(2)
        process.send_signal(signal.SIGCONT)
        # `seconds` is wall time, so it has the suspension as well as the timeout.
        self.assertGreater(json.loads(process.stdout.readline())["seconds"], 3.5)
        self.assertEqual(process.wait(), 3)

    def test_a_terminal_shows_a_warning_for_an_infeasible_row_and_the_progress(self):
        self.input.write_text("id,template,zero-bits\na,{salt},0\nb,{salt},80\n")
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, terminal)
        self.start("batch", self.input, stderr=terminal)
        shown = ""
        while shown.count("1 rows done") < 3:
            shown += os.read(reader, 200).decode()
        self.assertEqual(shown.count('warning: line 3 (id "b"): the probability that the range'), 1, shown)
        self.assertRegex(shown, r"1 rows done, [\d.]+ rows/s; line 3: [\d.]+ .H/s, range ends in ")

    def test_each_hit_has_its_encoded_salt(self):
        done = run("batch", "-", stdin="template,encoding,zero-bits\na{salt},hex,8\na{salt},be32,0\n")
        text_hit, binary_hit = (row["hits"][0] for row in parse(done.stdout))
        self.assertEqual([text_hit[key] for key in ("salt", "salt_hex", "salt_text")], ["478", "316465", "1de"])
        self.assertEqual((binary_hit["salt_hex"], binary_hit.get("salt_text")), ("00000000", None))

    def test_spaces_after_the_separators_do_not_change_the_answer(self):
        done = run("batch", "-", stdin="id, template, zero-bits\na, hello{salt}, 8\n")
        self.assertEqual(json.loads(done.stdout)["hits"][0]["salt"], "227")

    def test_other_options_or_another_file_are_refused(self):
        self.write_rows(3)
        run(*self.command, "--output", self.output)
        before = self.input.read_text(), self.output.read_text()
        self.assert_refused("have changed", *self.command, "--hash", "md5", "--output", self.output)
        self.assert_refused("not written by minsalt", *self.command, "--output", self.input)
        self.assertEqual((self.input.read_text(), self.output.read_text()), before)

    def test_a_full_disk_is_an_error_and_the_next_run_goes_on(self):
        self.write_rows(100)
        self.assert_refused("cannot write output", *self.command, "--output", self.output,
                            preexec_fn=limit_file_size(5000))
        self.assertEqual(run(*self.command, "--output", self.output).returncode, 0)
        self.assertEqual(answers(self.output.read_text()), answers(run(*self.command).stdout))

    def test_a_closed_pipe_ends_it_while_stdin_is_open(self):
        process = self.start("batch", "-", "--zero-bits", 0)
        process.stdout.close()
        print("template\n{salt}", file=process.stdin, flush=True)
        self.assertEqual(process.wait(timeout=60), 2)
        self.assertIn("Broken pipe", process.stderr.read())

    def test_endless_input_is_refused(self):
        self.assert_refused("exceeds the limit", "batch", "/dev/zero")
        with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
            process = self.start("batch", "-", stdin=endless.stdout)
            self.assertEqual(process.wait(timeout=60), 2)
        self.assertIn("CSV header", process.stderr.read())

    def test_bad_usage_is_refused_before_any_row(self):
        self.assert_refused("No such file", *self.command)
        self.assert_refused("Is a directory", "batch", self.folder)
        self.assert_refused("unknown column", "batch", "-", stdin="template,hsah\n{salt},md5\n")
        self.write_rows(1)
        self.assert_refused("backend", *self.command, "--backend", "none")
