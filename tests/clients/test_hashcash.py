import random
import string
import subprocess
import time

from program import ProgramTest, run


def accepts(stamp, resource, bits):
    """As the mail header that a stamp travels in. -S compares the resource as plain text."""
    done = subprocess.run(["hashcash", "-cyXS", f"-b{bits}", "-r", resource],
                          input=f"X-Hashcash: {stamp}\n".encode(), capture_output=True, timeout=60)
    return done.returncode == 0


class HashcashTest(ProgramTest):
    def test_hashcash_accepts_our_stamps_for_their_own_resource_and_value(self):
        rng = random.Random(1997)
        characters = string.ascii_letters + string.digits + string.punctuation.replace(":", "")
        for case, resource in enumerate(["r" * 256, "jürgen@例.org", "two words", *(
                "r" + "".join(rng.choices(characters, k=length)) for length in range(64))]):
            bits = rng.randint(1, 20)
            date = time.strftime("%y%m%d%H%M%S", time.gmtime())[:rng.choice([6, 10, 12])]
            given = ["--date", date, "--rand", rng.randbytes(8).hex(), "--extension", "a=1,2;b"]
            with self.subTest(resource):
                stamp = run("hashcash", resource, "--bits", bits, *(given if case % 2 else [])).stdout
                self.assertTrue(accepts(stamp, resource, bits), stamp)
                self.assertFalse(accepts(stamp, resource, bits + 1))
                self.assertFalse(accepts(stamp, "other", bits))

    def test_a_stamp_is_worth_20_bits_by_default(self):
        self.assertTrue(accepts(run("hashcash", "r").stdout, "r", 20))
