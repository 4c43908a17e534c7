import itertools

from program import ProgramTest, run

DEPLOYER = "0x4e59b44847b379578588920cA78FbF26c0B4956C"
# The Keccak-256 of no bytes.
EMPTY_HASH = "0xc5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470"
CREATE2 = ["create2", "--deployer", DEPLOYER, "--init-code-hash", EMPTY_HASH]


class Create2Test(ProgramTest):
    def hits(self, *args):
        return self.json(*CREATE2, *args)["hits"]

    def plain_hits(self, *args):
        """EIP-1014's formula as a template, through Crypto++ alone."""
        return self.json("search", f"ff{DEPLOYER[2:]}{{salt}}{EMPTY_HASH}", "--hex", "--encoding", "be256",
                         "--hash", "keccak256", "--digest-bytes", 20, "--strategy", "sequential", *args)["hits"]

    def assert_same(self, hits, expected):
        self.assertEqual([{"salt": hit["salt"], "digest": hit["digest"]} for hit in hits],
                         [{"salt": hit["salt"], "digest": hit["digest"]} for hit in expected])

    def test_the_salt_and_the_checksummed_address_are_printed(self):
        address = "0xE33C0C7F7df4809055C3ebA6c09CFe4BaF1BD9e0"  # EIP-1014, for empty code.
        args = ["create2", "--deployer", "0" * 40, "--init-code-hash", EMPTY_HASH, "--prefix", address, "--to", 9,
                "--case-sensitive"]
        self.assertEqual(run(*args).stdout, f"0x{0:064}\t{address}\n")
        self.assertEqual(self.json(*args)["hits"], [
            {"salt": "0", "digest": address[2:].lower(), "address": address, "salt_hex": f"0x{0:064}"}])

    def test_conditions_give_the_least_salts(self):
        for condition in (["--prefix", "0xA1b"], ["--suffix", "f"], ["--prefix", "7", "--suffix", "e0"],
                          ["--zero-bits", 6, "--count", 5, "--from", 2**64 - 2000], ["--best", "--to", 3000],
                          ["--pattern", "bXXb*1"], ["--pattern", "abc", "--pattern", "*def", "--count", 4],
                          ["--contains", "c0de"], ["--zero-bytes", 2, "--count", 3],
                          ["--best", "--score", "zero-bytes", "--to", 3000]):
            with self.subTest(condition):
                self.assert_same(self.hits(*condition), self.plain_hits(*condition))

    def test_letter_case_counts_only_on_request(self):
        any_case = self.hits("--prefix", "aB", "--count", 40)
        for prefix in map("".join, itertools.product("aA", "bB")):
            first = next(hit for hit in any_case if hit["address"].startswith("0x" + prefix))
            self.assertEqual(self.hits("--prefix", prefix, "--case-sensitive"), [first])

    def test_hook_flags_fix_all_fourteen_bits(self):
        for flags, number in ("0", 0), ("0x3fff", 0x3FFF), ("beforeSwap,afterSwap", 0xC0):
            hits = self.hits("--hook-flags", flags)
            self.assert_same(hits, self.plain_hits("--mask", f"{0x3FFF:040x}={number:040x}"))

    def test_the_salt_can_start_with_the_caller(self):
        hit, = self.hits("--prefix", "00", "--salt-prefix", DEPLOYER)
        self.assertEqual(hit["salt_hex"], f"{DEPLOYER.lower()}{int(hit['salt']):024x}")
        self.assertNotEqual(hit["digest"], self.hits("--prefix", "00")[0]["digest"])

    def test_code_is_hashed_once_and_a_hash_never(self):
        start = ["create2", "--deployer", DEPLOYER.lower(), "--prefix", "abc"]
        code_hash = "bc36789e7a1e281436464229828f817d6612f7b477d66591ff96a9e064bcc98a"
        by_hash = run(*start, "--init-code-hash", code_hash)
        self.assertEqual(run(*start, "--init-code", "0x00").stdout, by_hash.stdout)
        as_code = run(*start, "--init-code", code_hash)
        self.assertEqual(as_code.returncode, 0)
        self.assertNotEqual(as_code.stdout, by_hash.stdout)
        self.assertIn("if they are its hash, use --init-code-hash", as_code.stderr)

    def test_a_code_file_may_have_lines_and_a_byte_order_mark(self):
        start = ["create2", "--deployer", DEPLOYER, "--prefix", "abc"]
        for encoding in "utf-8-sig", "utf-16":
            contents = "0x60 80\r\nFF\r\n".encode(encoding).decode(errors="surrogateescape")
            self.assertEqual(self.json(*start, "--init-code-file", "-", stdin=contents)["hits"],
                             self.json(*start, "--init-code", "6080ff")["hits"])

    def test_empty_code_is_refused_and_its_hash_gets_a_warning(self):
        self.assert_refused("init code is empty", "create2", "--deployer", DEPLOYER, "--prefix", "0",
                            "--init-code-file", "-", stdin="0x\n")
        done = run(*CREATE2, "--prefix", "0")
        self.assertEqual(done.returncode, 0)
        self.assertIn("hash of empty code", done.stderr)

    def test_bad_input_is_refused_with_its_cause(self):
        mistyped = DEPLOYER.replace("4e59", "4e58")
        good = {"--deployer": DEPLOYER, "--init-code-hash": EMPTY_HASH, "--prefix": "0"}
        for cause, change in (
                (f'--deployer "{mistyped}": the EIP-55', {"--deployer": mistyped}),
                ("expected 40 hex digits", {"--deployer": DEPLOYER[:-2]}),
                ("the value is empty", {"--deployer": ""}),
                (f'--salt-prefix "{mistyped}": the EIP-55', {"--salt-prefix": mistyped}),
                (f'--caller "{mistyped}": the EIP-55', {"--caller": mistyped}),
                ("at most 24", {"--salt-prefix": "00" * 25}),
                ("the value is empty", {"--salt-prefix": ""}),
                ("expected 64 hex digits", {"--salt": "0x01"}),
                ("mutually exclusive", {"--salt": EMPTY_HASH, "--salt-prefix": "00"}),
                ("mutually exclusive", {"--salt": EMPTY_HASH, "--from": "1"}),
                ("none, caller, createx", {"--salt-hash": "sender"}),
                ("expected 64 hex digits", {"--init-code-hash": "0x6080"}),
                ("mutually exclusive", {"--init-code": "0x6080"}),
                ("exactly one of", {"--init-code-hash": None}),
                ("odd number", {"--init-code-hash": None, "--init-code": "608"}),
                ("is empty", {"--init-code-hash": None, "--init-code-file": "/dev/null"}),
                ("limit", {"--init-code-hash": None, "--init-code-file": "/dev/zero"}),
                ("41", {"--prefix": "0" * 41}),
                ("missing address condition", {"--prefix": None}),
                ("beforeSwap", {"--hook-flags": "onSwap"}),
                ("hook-flags contradict", {"--hook-flags": "0x101", "--suffix": "0"})):
            with self.subTest(change):
                given = [pair for pair in (good | change).items() if pair[1] is not None]
                self.assert_refused(cause, "create2", *itertools.chain(*given))
