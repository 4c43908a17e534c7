"""Input past a limit, and a machine that runs out, under a cap on memory and processor time."""
import json
import pathlib
import resource
import tempfile
import unittest

from program import SANITIZED, ProgramTest, run

MIB = 1 << 20
JOB = ["{salt}", "--zero-bits", 8]


def capped(memory=512 * MIB, stack=8 * MIB):
    def apply():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_STACK, (stack, resource.RLIM_INFINITY))
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    return {"preexec_fn": apply}


class PastALimit(ProgramTest):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_a_number_is_taken_at_its_limit_and_refused_past_it(self):
        for option, limit in [("width", 1024), ("count", 10_000_000), ("threads", 1024)]:
            with self.subTest(option):
                job = ["search", "{salt}", "--zero-bits", 60, "--to", 9, "--" + option]
                self.assert_refused(str(limit), *job, limit + 1, **capped())
                self.json(*job, limit, code=1)

    def test_an_endless_file_is_refused(self):
        for cause, *args in [
            ("limit of 16777216", "verify", "--template-file", "/dev/zero", "--salt", 0),
            ("limit of 16777216", "batch", "-", "--template-file", "/dev/zero"),
            ("limit of 40 MiB", "batch", "/dev/zero"),
            ("not a regular file", "search", *JOB, "--checkpoint", "/dev/zero"),
            ("not a regular file", "batch", "-", "--output", "/dev/zero"),
        ]:
            with self.subTest(args):
                self.assert_refused(cause, *args, **capped())

    def test_a_huge_stored_file_is_refused_and_kept(self):
        path = self.folder / "huge"
        with path.open("wb") as file:
            file.truncate(1024 * MIB)
        self.assert_refused("limit", "search", *JOB, "--checkpoint", path, **capped())
        self.assert_refused("huge", "batch", "-", "--output", path, stdin='{"template":"{salt}","prefix":"0"}',
                            **capped())
        self.assertEqual(path.stat().st_size, 1024 * MIB)

    def test_a_header_with_too_many_columns_is_refused(self):
        self.assert_refused("1024", "batch", "-", stdin="template" + "," * MIB + "id\n", **capped())

    def test_deep_nesting_needs_no_stack(self):
        deep = "[" * MIB + "]" * MIB
        self.assert_refused("nested", "nostr", "--bits", 1, stdin='{"tags":%s}' % deep, **capped())
        done = run("batch", "-", "--threads", 1, stdin='{"template":%s}' % deep, **capped())
        self.assertEqual((done.returncode, json.loads(done.stdout)["status"]), (2, "error"))


@unittest.skipIf(SANITIZED, "the sanitizers need the address space")
class RunningOut(ProgramTest):
    COMMANDS = [["search", *JOB], ["batch", "-"], ["tune", "--no-save", "--quiet"]]

    def test_with_no_room_for_any_thread_the_cause_is_named(self):
        for args in self.COMMANDS:
            with self.subTest(args):
                self.assert_refused("cannot start a thread", *args, **capped(stack=1024 * MIB))

    def test_with_no_room_for_all_workers_the_cause_is_named(self):
        endless = ["--zero-bits", 60, "--timeout", 10]
        for args in [["search", "{salt}", *endless], ["batch", "-", *endless], self.COMMANDS[2]]:
            with self.subTest(args):
                done = run(*args, "--threads", 1024, stdin='{"template":"{salt}"}', **capped())
                self.assertEqual(done.returncode, 2, done.stderr)
                self.assertRegex(done.stderr, r"\Aminsalt: (cannot start a thread: .*|out of memory)\n\Z")

    def test_a_lack_of_memory_is_named(self):
        self.assert_refused("out of memory", "batch", "/dev/zero", "--threads", 1,
                            **capped(memory=64 * MIB, stack=MIB))
