import hashlib
import os
import pathlib
import signal
import subprocess
import unittest

from local_mpi import ENVIRONMENT, MPIRUN
from long_runs import ENDLESS, LongRunTest, watermark
from program import MINSALT, run

MINSALT_MPI = MINSALT + "-mpi"
GENESIS = ("01" + "00" * 35 + "3ba3edfd7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a"
           "29ab5f49ffff001d00000000")


def remove_progress(errors):
    """Without the lines that only a slow run of --best prints."""
    return [line for line in errors.splitlines() if ": best after " not in line]


@unittest.skipUnless(os.path.exists(MINSALT_MPI), "built without MPI")
class MpiTest(LongRunTest):
    def launch(self, ranks, *args, **options):
        # After a rank's exit code, mpirun would wait a second for ranks that have already gone.
        hurry = ["--mca", "odls_base_sigkill_timeout", "0"] if options.pop("hurry", True) else []
        return self.start(*args, program=[*MPIRUN, *hurry, "-n", str(ranks), MINSALT_MPI],
                          env=ENVIRONMENT, **options)

    def assert_as_one_process(self, ranks, *args, stdin=""):
        process = self.launch(ranks, *args)
        output, errors = process.communicate(stdin, timeout=120)
        alone = run(*args, stdin=stdin)
        self.assertEqual((process.returncode, output, remove_progress(errors)),
                         (alone.returncode, alone.stdout, remove_progress(alone.stderr)))
        return alone.returncode

    def test_every_rank_gets_standard_input_and_generated_values(self):
        event = '{"pubkey":"%s","created_at":1,"kind":1,"content":""}' % ("ab" * 32)
        self.assertEqual(self.assert_as_one_process(2, "nostr", "--bits", 12, stdin=event), 0)
        process = self.launch(2, "hashcash", "a@b", "--bits", 12)
        output, errors = process.communicate(timeout=120)
        self.assertEqual((process.returncode, errors), (0, ""))
        self.assertTrue(hashlib.sha1(output.strip().encode()).hexdigest().startswith("000"))

    def test_output_and_exit_code_are_those_of_one_process(self):
        for ranks, code, args in [
            (3, 0, ["search", "a{salt}", "--zero-bits", 14, "--count", 20]),
            (1, 0, ["search", "a{salt}", "--best", "--to", 99999]),
            (2, 0, ["search", "a{salt}", "--then", "sha512:{digest:20}", "--best", "--to", 99999]),
            (2, 1, ["search", "a{salt}", "--zero-bits", 99, "--to", 99999]),
            (2, 2, ["search", "no salt", "--zero-bits", 1]),
            (2, 3, ["search", "a{salt}", "--zero-bits", 99, "--timeout", 0]),
            (2, 0, ["bitcoin", GENESIS, "--from", 2083136893]),
            (2, 0, ["create2", "--deployer", "11" * 20, "--init-code", "22" * 32,
                    "--prefix", "aBc", "--case-sensitive"]),
            (2, 0, ["create3", "--deployer", "11" * 20, "--salt-hash", "createx", "--caller", "22" * 20,
                    "--zero-bytes", 3]),
            (2, 0, ["safe", "--owner", "11" * 20, "--owner", "22" * 20, "--threshold", 2, "--pattern", "5a*fe"]),
        ]:
            with self.subTest(args=args):
                self.assertEqual(self.assert_as_one_process(ranks, *args), code)

    def test_stdin_reaches_every_rank(self):
        self.assertEqual(self.assert_as_one_process(
            2, "search", "--template-file", "-", "--zero-bits", 16, stdin="a\0\n{salt}"), 0)
        for options, exit_code in ([], 2), (["--template-text"], 0), (["--checkpoint=", "--template-text"], 2):
            self.assertEqual(self.assert_as_one_process(
                2, "search", "--template-file", "-", "--zero-bits", 16, *options, stdin="a{salt}\n"), exit_code)

    def test_a_run_that_lost_a_rank_resumes_on_any_number(self):
        file = self.folder / "saved"
        saving = [*ENDLESS, "--checkpoint", file, "--threads", 1]
        run(*saving, "--timeout", 0.01)
        alone = watermark(file)

        process = self.launch(2, *saving, hurry=False)
        while int(process.stdout.readline().split()[0]) < alone:
            pass
        children = pathlib.Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
        [victim] = [pid for pid in children.split()
                    if b"OMPI_COMM_WORLD_RANK=1\0" in pathlib.Path(f"/proc/{pid}/environ").read_bytes()]
        os.kill(int(victim), signal.SIGKILL)
        process.communicate(timeout=60)
        self.assertNotEqual(process.returncode, 0)
        after_loss = watermark(file)
        self.assertGreater(after_loss, alone)

        # A busy machine may need longer for the ranks' first reports.
        for timeout in 0.2, 1, 5, 25:
            process = self.launch(3, *saving, "--timeout", timeout, stdout=subprocess.DEVNULL)
            self.assertEqual(process.wait(timeout=90), 3)
            if watermark(file) > after_loss:
                break
        self.assertGreater(watermark(file), after_loss)
        self.assert_all_hits_kept(file)

    def test_minsalt_itself_does_not_load_mpi(self):
        def libraries(program):
            return subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
        self.assertIn("libmpi", libraries(MINSALT_MPI))
        self.assertNotIn("libmpi", libraries(MINSALT))
