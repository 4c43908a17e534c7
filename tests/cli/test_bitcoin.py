import hashlib
import itertools
import struct

from program import ProgramTest, run

# Height 2 of the main chain.
BLOCK = ("010000004860eb18bf1b1620e37e9490fc8a427514416fd75159ab86688e9a8300000000d5fdcc541e25de1c"
         "7a5addedf24858b8bb665c9f36ef744ee42c316022c90f9bb0bc6649ffff001d08d2bd61")
BLOCK_ID = "000000006a625f06636b8bb6ac7b960a8d03705d1ace08b1a19da3fdcc99ddbd"
NONCE = 1639830024


def header(bits, nonce):
    return b"{salt}".ljust(72, b"}") + struct.pack("<II", bits, nonce)


def block_id(data):
    return hashlib.sha256(hashlib.sha256(data).digest()).digest()[::-1].hex()


class BitcoinTest(ProgramTest):
    def test_a_real_block_gets_its_nonce_back(self):
        blank = BLOCK[:152] + "00000000"
        hits = self.json("bitcoin", blank, "--from", NONCE - 5000)["hits"]
        self.assertEqual(hits, [{"salt": str(NONCE), "digest": BLOCK_ID, "header": BLOCK}])
        done = run("bitcoin", "0x" + blank.upper(), "--from", NONCE)
        self.assertEqual(done.stdout, f"{NONCE}\t{BLOCK_ID}\n")

    def test_the_least_nonces_are_found_whatever_nonce_the_header_has(self):
        for bits in 0x207FFFFF, 0x2100FFFF, 0x2001A3C5, 0x1F7654AE:
            target = (bits & 0xFFFFFF) << 8 * ((bits >> 24) - 3)
            good = (n for n in itertools.count() if int(block_id(header(bits, n)), 16) <= target)
            hits = self.json("bitcoin", header(bits, 0xABCDEF).hex(), "--count", 3)["hits"]
            self.assertEqual([(int(hit["salt"]), hit["digest"]) for hit in hits],
                             [(n, block_id(header(bits, n))) for n in itertools.islice(good, 3)])

    def test_the_range_ends_with_the_last_nonce_of_32_bits(self):
        result = self.json("bitcoin", BLOCK, "--from", 2**32 - 100, code=1)
        self.assertEqual((result["status"], result["next"]), ("exhausted", str(2**32)))
        self.assert_refused("largest salt", "bitcoin", BLOCK, "--to", 2**32)

    def test_bad_input_is_refused_with_its_cause(self):
        self.assert_refused("0x1d80ffff is negative", "bitcoin", header(0x1D80FFFF, 0).hex())
        self.assert_refused("overflows", "bitcoin", header(0x2300FFFF, 0).hex())
        self.assert_refused("is zero", "bitcoin", header(0, 0).hex())
        self.assert_refused("(80 bytes), not 152", "bitcoin", BLOCK[:152])
        self.assert_refused("(80 bytes), not 162", "bitcoin", BLOCK + "01")
        self.assert_refused("not a hex digit", "bitcoin", "g" + BLOCK[1:])
        self.assert_refused("header", "bitcoin")
