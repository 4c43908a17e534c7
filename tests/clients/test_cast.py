import random
import subprocess

from program import ProgramTest, run


def cast(*args):
    return subprocess.check_output(["node_modules/.bin/cast", *args], text=True, timeout=60).strip()


class CastTest(ProgramTest):
    def test_cast_computes_our_address_from_our_salt(self):
        rng = random.Random(1014)
        for case in range(16):
            deployer = cast("to-check-sum-address", rng.randbytes(20).hex())
            code = "0x" + rng.randbytes(rng.choice([1, 32, 136, 5000])).hex()
            prefix = "".join(rng.choices("0123456789abcdefABCDEF", k=rng.randint(1, 2)))
            caller = rng.randbytes(rng.choice([1, 20, 24])).hex()
            flags = rng.getrandbits(14)
            for delta_bit, hook_bit in (3, 7), (2, 6), (1, 10), (0, 8):
                flags |= (flags >> delta_bit & 1) << hook_bit
            suffix = rng.choice("0aBcDeF")
            args = ["--deployer", deployer, "--prefix", prefix, "--case-sensitive", "--from", rng.getrandbits(63),
                    *(["--init-code", code] if case & 1 else ["--init-code-hash", cast("keccak", code)]),
                    *(["--salt-prefix", caller] if case & 2 else []),
                    *(["--hook-flags", flags] if case & 4 else ["--suffix", suffix])]
            with self.subTest(case):
                salt, address = run("create2", *args).stdout.split()
                self.assertEqual(cast("create2", "--deployer", deployer, "--init-code", code, "--salt", salt), address)
                self.assertRegex(address, f"^0x{prefix}" + ("" if case & 4 else f".*{suffix}$"))
                if case & 2:
                    self.assertRegex(salt, f"^0x{caller}")
                if case & 4:
                    self.assertEqual(int(address, 16) & 0x3FFF, flags)

    def test_casts_own_options_give_an_address_that_cast_confirms(self):
        caller = cast("to-check-sum-address", "ca" * 20)
        for options, address_regex, salt_start in [
            (["--starts-with", "0xabc", "-j", "1", "--no-random"], "(?i)^0xabc", ""),
            (["-s", "a", "-e", "B", "-c", "--threads", "0"], "^0xa.*B$", ""),
            (["--ends-with", "01", "--caller", caller, "--jobs", "2"], "01$", caller.lower()),
            (["--matching", "0xaX" + "X" * 37 + "B", "--case-sensitive"], "^0xa.*B$", ""),
            (["-m", "0X" + "X" * 36 + "12"], "^0x0.*12$", ""),
        ]:
            with self.subTest(options):
                # The command line is valid for both programs.
                self.assertIn("0x", cast("create2", "-i", "0x6080", *options))
                salt, address, *_ = run("create2", "-i", "0x6080", *options).stdout.split()
                self.assertRegex(address, address_regex)
                self.assertRegex(salt, f"^{salt_start}")
                self.assertEqual(cast("create2", "-i", "0x6080", "--salt", salt), address)
                self.assertEqual(run("create2", "-i", "0x6080", "--salt", salt).stdout.split(), [salt, address])
