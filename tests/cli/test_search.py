"""search, verify and info, against Python's own hashes."""
import ctypes
import hashlib
import itertools
import json
import os
import pty
import re
import signal
import subprocess
import termios

from program import MINSALT, SANITIZED, ProgramTest, run

LAST = 2**64 - 1
ENDLESS = ["search", "endless{salt}", "--zero-bits", "60"]


def digest(message, name="sha256"):
    return hashlib.new(name, message.encode() if isinstance(message, str) else message).hexdigest()


def least(make, holds, count=1, start=0):
    hits = ({"salt": str(n), "digest": make(n)} for n in itertools.count(start))
    return list(itertools.islice((hit for hit in hits if holds(hit["digest"])), count))


def mask_shared_by(*digests):
    """The bits on which the digests agree, as --mask takes them."""
    numbers, width = [int(d, 16) for d in digests], len(digests[0])
    mask = 16**width - 1
    for number in numbers:
        mask &= ~(number ^ numbers[0])
    return f"{mask:0{width}x}={numbers[0] & mask:0{width}x}"


class Answers(ProgramTest):
    def salts(self, *args, code=0):
        return [int(hit["salt"]) for hit in self.json("search", *args, code=code)["hits"]]

    def test_the_main_job(self):
        near = ["--from", 105_950_000] if SANITIZED else []
        done = run("search", "{salt}.Как ваши дела?", "--hash", "md5", "--suffix", "00000000", *near)
        self.assertEqual((done.returncode, done.stdout, done.stderr),
                         (0, "105956003\t310b82171eedf93479d052ff00000000\n", ""))

    def test_each_kind_of_template_encoding_and_condition(self):
        def bitcoin(n):
            once = hashlib.sha256(b"\x01" * 76 + n.to_bytes(4, "little")).digest()
            return hashlib.sha256(once).digest()[::-1].hex()

        def base3(n):
            return (base3(n // 3) if n > 2 else "") + "+/="[n % 3]

        cases = [
            (["a{salt}", "--hash", "MD5", "--prefix", "0xA", "--suffix", "0X0b"],
             lambda n: digest(f"a{n}", "md5"), lambda d: d[0] == "a" and d[-2:] == "0b"),
            (['{{"é🎉":{salt}}}' + "ñ" * 40, "--hash", "SHA-1", "--zero-bits", 9],
             lambda n: digest(f'{{"é🎉":{n}}}' + "ñ" * 40, "sha1"), lambda d: int(d, 16) >> 151 == 0),
            (["b{salt}", "--encoding", "HEX", "--width", 6, "--prefix", "77"],
             lambda n: digest(f"b{n:06X}"), lambda d: d[:2] == "77"),
            (["c" * 61 + "{salt}", "--alphabet", "+/=", "--suffix", "123"],
             lambda n: digest("c" * 61 + base3(n)), lambda d: d[-3:] == "123"),
            (["00ff{salt}0a", "--hex", "--encoding", "be256", "--mask", f"{0x8101 << 99:064x}={1 << 99:064x}"],
             lambda n: digest(b"\0\xff" + n.to_bytes(32, "big") + b"\n"), lambda d: int(d, 16) >> 99 & 0x8101 == 1),
            (["01" * 76 + "{salt}", "--hex", "--hash", "sha256d", "--encoding", "le32",
              "--digest-order", "little", "--below", "00c" + "0" * 61], bitcoin, lambda d: d < "00c"),
        ]
        for args, make, holds in cases:
            with self.subTest(args):
                hits = self.json("search", *args, "--count", 3)["hits"]
                self.assertEqual([{"salt": hit["salt"], "digest": hit["digest"]} for hit in hits],
                                 least(make, holds, 3))

    def test_a_keccak_address_is_the_end_of_the_digest(self):
        # Example 0 of EIP-1014.
        code = "bc36789e7a1e281436464229828f817d6612f7b477d66591ff96a9e064bcc98a"
        self.assertEqual(self.salts("ff" + "00" * 20 + "{salt}" + code, "--hex", "--hash", "keccak256",
                                    "--encoding", "be256", "--digest-bytes", 20, "--prefix", "4D1A2e2b", "--to", 9), [0])

    def test_hits_on_both_sides_of_an_edge(self):
        # Roll-overs that also cross the padding's and the block's end, then 2^20 and 2^32.
        for before, edge in [(51, 10_000), (59, 10_000), (3, 2**20), (3, 2**32)]:
            mask = mask_shared_by(*(digest("e" * before + str(n)) for n in (edge - 1, edge)))
            self.assertEqual(self.salts("e" * before + "{salt}", "--mask", mask, "--from", edge - 2000,
                                        "--count", 2), [edge - 1, edge])

    def test_both_ends_of_the_range_count_and_nothing_beyond(self):
        job = ["r{salt}", "--mask", mask_shared_by(digest("r500"), digest("r900")), "--count", 2]
        self.assertEqual(self.salts(*job, "--from", 500, "--to", 900), [500, 900])
        self.assertEqual(self.salts(*job, "--from", 501, "--to", 900, code=1), [900])
        self.assertEqual(self.salts(*job, "--from", 500, "--to", 899, code=1), [500])

    def test_salt_zero_is_found(self):
        self.assertEqual(self.salts("z{salt}", "--zero-bits", 0), [0])

    def test_the_last_salt_is_found_and_nothing_wraps(self):
        top = self.json("search", "t{salt}", "--from", LAST - 300, "--prefix", digest(f"t{LAST}"))
        self.assertEqual((top["hits"][0]["salt"], top["next"]), (str(LAST), None))
        wrap = self.json("search", "t{salt}", "--encoding", "le32", "--from", 2**32 - 300,
                         "--prefix", digest(b"t\0\0\0\0"), code=1)
        self.assertEqual((wrap["status"], wrap["hits"], wrap["next"], wrap["hashes"]),
                         ("exhausted", [], str(2**32), "300"))

    def test_below_is_inclusive_and_best_is_the_lowest(self):
        lowest, salt = min((digest(f"l{n}"), n) for n in range(3001))
        self.assertEqual(self.salts("l{salt}", "--to", 3000, "--best"), [salt])
        self.assertEqual(self.salts("l{salt}", "--to", 3000, "--below", lowest), [salt])
        self.assertEqual(self.salts("l{salt}", "--to", 3000, "--below", f"{int(lowest, 16) - 1:064x}", code=1), [])

    def test_no_run_option_changes_the_answer(self):
        expected = least(lambda n: digest(f"o{n}"), lambda d: d < "1", 200)
        runs = [["--threads", 64], ["--grain", 1], ["--strategy", "sequential"], ["--strategy", "per-item"]]
        for options in runs + [["--backend", name] for name in self.json("info")["backends"]]:
            with self.subTest(options):
                done = run("search", "o{salt}", "--zero-bits", 4, "--count", 200, *options)
                self.assertEqual(done.stdout, "".join(f"{h['salt']}\t{h['digest']}\n" for h in expected))
                self.assertEqual(done.stderr, "")


class Stopping(ProgramTest):
    def test_a_time_out_says_where_to_go_on(self):
        done = run(*ENDLESS, "--timeout", "0.05", "--json", "--quiet")
        result = json.loads(done.stdout)
        self.assertEqual((done.returncode, result["status"]), (3, "stopped"))
        self.assertIn(f"--from {result['next']}\n", done.stderr)

    def test_a_signal_says_where_to_go_on(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            with subprocess.Popen([MINSALT, *ENDLESS], stderr=subprocess.PIPE, text=True) as process:
                self.assertRegex(process.stderr.readline(), "warning: the (median search time|probability) ")
                process.send_signal(number)
                self.assertRegex(process.stderr.read(), r"all salts below (\d+) are checked; resume with --from \1")
                self.assertEqual(process.wait(), 128 + number)

    def test_a_terminal_shows_the_rate_the_watermark_and_both_estimates(self):
        reader, terminal = pty.openpty()
        with subprocess.Popen([MINSALT, "search", "p{salt}", "--zero-bits", "44"], stderr=terminal) as process:
            shown = b""
            while not re.search(rb"next salt \d", shown):
                shown += os.read(reader, 200)
            process.terminate()
        os.close(reader)
        os.close(terminal)
        self.assertRegex(shown.decode(), r"H/s, median [\d.,e+]+ \w+, 95% [\d.,e+]+ \w+, next salt \d")

    def test_a_narrow_terminal_drops_whole_items_of_the_status_line(self):
        for width, ending in (80, r", next salt \d+"), (66, ""):
            reader, terminal = pty.openpty()
            termios.tcsetwinsize(terminal, (24, width))
            with subprocess.Popen([MINSALT, "search", "p{salt}", "--best", "--from", str(10**11)],
                                  stderr=terminal) as process:
                shown = b""
                while not (status := re.search(rb"\r([^\r]*H/s, best [^\r]*)\x1b\[K", shown)):
                    shown += os.read(reader, 200)
                process.terminate()
            os.close(reader)
            os.close(terminal)
            self.assertRegex(status[1].decode(), rf"best [0-9a-f]{{14}}, ends in [\d.,e+]+ years{ending}$")

    def test_a_full_disk_or_a_closed_pipe_is_an_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open("/dev/full", "w") as full, open(writer, "w") as closed:
            for output, cause in [(full, "No space"), (closed, "Broken pipe")]:
                done = subprocess.run([MINSALT, "search", "{salt}", "--zero-bits", "1", "--count", "9999999"],
                                      stdout=output, stderr=subprocess.PIPE, text=True)
                self.assertEqual(done.returncode, 2)
                self.assertIn(cause, done.stderr)


class Refusals(ProgramTest):
    def test_bad_input_gets_one_line_with_the_cause(self):
        job = ["search", "{salt}", "--prefix", "0"]
        for cause, *args in [
            ["missing command"], ["frobnicate", "frobnicate"], ["--colour", *job, "--colour"],
            ["missing template", "search", "--prefix", "0"], ["mutually exclusive", *job, "--template-file", "x"],
            ["missing {salt}", "search", "x", "--prefix", "0"], ["missing condition", "search", "{salt}"],
            ["contradict", *job, "--suffix", "f" * 64], ["--prefix", *job, "--prefix", "1"],
            ["threads", *job, "--threads", "1025"], ["grain", *job, "--grain", "1k"],
            ["timeout", *job, "--timeout", "nan"], ["strategy", *job, "--strategy", "fast"],
            ["scalar", *job, "--backend", "gpu"], ["from", *job, "--from", "-1"],
            [r"\u{1b}[2J\n", *job, "--hash", "\x1b[2J\n"],
            ["No such file", "search", "--template-file", "/nonexistent", "--best"],
            ["limit", "search", "--template-file", "/dev/zero", "--best"],
            ["--salt", "verify", "{salt}"], ["largest", "verify", "{salt}", "--encoding", "le32", "--salt", 2**32],
        ]:
            with self.subTest(args):
                self.assert_refused(cause, *args)


class OtherCommands(ProgramTest):
    def test_verify_shows_the_bytes_and_the_verdict(self):
        job = ["verify", "\x1b{salt}", "--salt", 7, "--prefix"]
        self.assertEqual(run(*job, digest("\x1b7")).stdout,
                         "text\t\\u{1b}7\nbytes\t1b37\ndigest\t%s\nresult\tpass\n" % digest("\x1b7"))
        self.assertEqual(self.json(*job, digest("other"), code=1)["status"], "fail")
        self.assertEqual(self.json(*job, digest("\x1b7"), "--to", 6, code=1)["status"], "fail")

    def test_info_counts_only_the_cores_that_the_process_may_use(self):
        one = {min(os.sched_getaffinity(0))}
        self.assertEqual(self.json("info", preexec_fn=lambda: os.sched_setaffinity(0, one))["cores"], 1)

    def test_without_executable_memory_the_portable_path_runs(self):
        prctl, set_mdwe, get_mdwe = ctypes.CDLL(None).prctl, 65, 66
        if prctl(get_mdwe, 0, 0, 0, 0) != 0 or SANITIZED:
            self.skipTest("needs Linux 6.3, and a search long enough to compile")
        denied = {"preexec_fn": lambda: prctl(set_mdwe, 1, 0, 0, 0)}
        self.assertNotIn("jit", " ".join(self.json("info", **denied)["backends"]))
        job = ["search", "{salt}", "--hash", "md5", "--best", "--to", 20_000_000]
        result = self.json(*job, **denied)
        self.assertNotIn("jit", result["backend"])
        self.assertEqual(result["hits"], self.json(*job)["hits"])
