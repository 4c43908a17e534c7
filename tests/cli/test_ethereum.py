"""The behaviour that create2, create3 and safe share."""
import json
import tempfile
from pathlib import Path

from program import ProgramTest, run

CREATEX = "0xba5Ed099633D3B313e4D5F7bdc1305d3c28ba5Ed"
CREATE3_FACTORY = "0x9fBB3DF7C40Da2e5A0dE984fFE2CCB7C47cd0ABf"
FOUNDRY_FACTORY = "0x4e59b44847b379578588920cA78FbF26c0B4956C"
SAFE_FACTORY = "0x4e1DCf7AD4e460CfD30791CCC4F9c8a4f820ec67"
ALICE, BOB = "0x" + "a1" * 20, "0x" + "b0" * 20
# Each deployment's format, its options, and the JSON key of its third text column.
DEPLOYMENTS = [
    ("create2", {"init-code": "0x6080"}, None),
    ("create2", {"deployer": CREATEX, "init-code": "0x6080", "chain-id": "10"}, "guarded_salt"),
    ("create3", {"deployer": BOB, "salt-hash": "none"}, None),
    ("create3", {"deployer": CREATEX, "caller": ALICE}, "guarded_salt"),
    ("create3", {"deployer": CREATE3_FACTORY, "caller": ALICE}, "guarded_salt"),
    ("safe", {"owner": f"{ALICE},{BOB}", "threshold": "2"}, "initializer"),
    ("safe", {"initializer-hash": "11" * 32, "chain-id": "10"}, None),
]


def make_command(format_name, options):
    return [format_name, *(f"--{name}={value}" for name, value in options.items())]


COMMANDS = [make_command(format_name, options) for format_name, options, _ in DEPLOYMENTS]


class EthereumTest(ProgramTest):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_the_text_columns_are_the_salt_the_address_and_what_the_factory_needs(self):
        for command, (_, _, third_key) in zip(COMMANDS, DEPLOYMENTS):
            with self.subTest(command):
                hit, = self.json(*command, "--prefix", "ab")["hits"]
                done = run(*command, "--prefix", "ab")
                self.assertEqual(done.stdout.split(), [hit[key] for key in ("salt_hex", "address", third_key) if key])
                self.assertEqual(done.stderr, "")
                self.assertEqual("guarded_salt" in hit, third_key == "guarded_salt")

    def test_every_condition_selects_the_least_matching_addresses(self):
        pattern_file = self.directory / "patterns.txt"
        pattern_file.write_text("ab\n*cd\n")
        for command in COMMANDS[1], COMMANDS[3], COMMANDS[5]:
            all_hits = self.json(*command, "--zero-bits", 0, "--count", 2000, "--strategy", "sequential")["hits"]
            addresses = [hit["address"] for hit in all_hits]
            for options, predicate in [
                (["--prefix", "aB", "--case-sensitive"], lambda text: text.startswith("aB")),
                (["--pattern", "A*1", "--case-sensitive"], lambda text: text[0] + text[-1] == "A1"),
                (["--pattern-file", pattern_file], lambda text: text[:2].lower() == "ab" or text[-2:].lower() == "cd"),
                (["--contains", "123"], lambda text: "123" in text),
                (["--zero-bytes", 2], lambda text: bytes.fromhex(text).count(0) >= 2),
                (["--below", "01" + "0" * 38], lambda text: int(text, 16) <= 1 << 152),
            ]:
                with self.subTest(command, options=options):
                    expected = [address for address in addresses if predicate(address[2:])][:2]
                    hits = self.json(*command, *options, "--count", len(expected))["hits"]
                    self.assertEqual([hit["address"] for hit in hits], expected)
            with self.subTest(command, options="--best"):
                hit, = self.json(*command, "--best", "--score", "zero-bytes", "--to", 1999)["hits"]
                self.assertEqual(hit["address"], max(addresses, key=lambda text: bytes.fromhex(text[2:]).count(0)))

    def test_salt_checks_one_salt(self):
        for command in COMMANDS:
            with self.subTest(command):
                hit, = self.json(*command, "--prefix", "ab", "--from", 2**63)["hits"]
                self.assertEqual(self.json(*command, "--salt", hit["salt_hex"])["hits"], [hit])
                self.assertEqual(self.json(*command, "--salt", hit["salt_hex"], "--prefix", "ac", code=1)["hits"], [])

    def test_a_checkpoint_resumes_only_its_own_deployment(self):
        for index, command in enumerate(COMMANDS):
            with self.subTest(command):
                options = ["--prefix", "abc", "--count", 3, "--checkpoint", self.directory / str(index)]
                hits = self.json(*command, *options)["hits"]
                self.assertEqual(self.json(*command, *options)["hits"], hits)
                self.assert_refused("another job", *COMMANDS[index - 1], *options)

    def test_a_checkpoint_covers_the_later_stages(self):
        options = ["--deployer", CREATEX, "--prefix", "ab", "--checkpoint", self.directory / "saved"]
        self.json("create2", "--init-code", "60", *options)
        self.assert_refused("another job", "create2", "--init-code", "61", *options)

    def test_batch_rows_give_the_hits_of_the_commands(self):
        rows = [{"id": str(index), "format": format_name, "prefix": "ab", **options}
                for index, (format_name, options, _) in enumerate(DEPLOYMENTS)]
        path = self.directory / "rows.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        done = run("batch", path)
        self.assertEqual(done.returncode, 0, done.stderr)
        results = sorted(map(json.loads, done.stdout.splitlines()), key=lambda result: result["id"])
        self.assertEqual([result["hits"] for result in results],
                         [self.json(*command, "--prefix", "ab")["hits"] for command in COMMANDS])

    def test_owners_may_be_repeated_or_listed(self):
        command = ["safe", "--threshold", 1, "--prefix", "0"]
        expected = self.json(*command, "--owner", ALICE, "--owner", BOB)["hits"]
        self.assertEqual(self.json(*command, "--owner", f"{ALICE}, {BOB}")["hits"], expected)
        # An unset shell variable must not drop an owner.
        for owners in ["--owner", f"{ALICE},"], ["--owner", ALICE, "--owner", ""]:
            self.assert_refused("invalid --owner", *command, *owners)

    def test_options_that_probably_give_another_address_get_one_warning(self):
        create2 = ["create2", "--init-code", "60"]
        for command, warning in [
            ([*create2, "--deployer", CREATE3_FACTORY, "--caller", ALICE], "use `create3`"),
            ([*create2, "--deployer", SAFE_FACTORY], "use `safe`"),
            ([*create2, "--salt-hash", "createx"], "does not apply to Foundry's factory"),
            ([*create2, "--pattern", "0x0...f"], "write * for any run"),
            (["create3", "--deployer", FOUNDRY_FACTORY], "use `create2`"),
            (["create3", "--deployer", BOB, "--caller", ALICE], "specify --salt-hash"),
            (["create3", "--deployer", CREATEX, "--caller", ALICE, "--proxy-code-hash", "11" * 32], "factory's proxy"),
            (["safe", "--initializer", "1234"], "selector of `setup`"),
            (["safe", "--owner", ALICE, "--init-code-hash", "11" * 32], "neither Safe nor SafeL2"),
        ]:
            with self.subTest(command):
                done = run(*command, "--prefix", "0")
                self.assertEqual(done.returncode, 0)
                message, = done.stderr.splitlines()
                self.assertIn(warning, message)
