"""--template-file, in each command that takes it."""
import hashlib
import itertools
import json
import pathlib
import tempfile

from program import ProgramTest, run

TEXT = "hé{salt}"
AMBIGUOUS_FILES = [
    ("ends with a newline", TEXT.encode() + b"\n"),
    ("ends with a newline", TEXT.encode() + b"\r\n\r\n"),
    ("ends with a newline", TEXT.encode() + b"\r"),
    ("ends with a newline", TEXT.encode() + b"\n  "),
    ("UTF-8 byte-order mark", TEXT.encode("utf-8-sig")),
    ("UTF-8 byte-order mark and ends with a newline", (TEXT + "\r\n").encode("utf-8-sig")),
    *((f"{encoding} byte-order mark", f"\ufeff{TEXT}\r\n".encode(encoding))
      for encoding in ("UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE")),
]


def find_least_salt(template):
    return next(salt for salt in itertools.count()
                if hashlib.sha256(template.replace(b"{salt}", b"%d" % salt)).digest()[0] == 0)


class TemplateFileTest(ProgramTest):
    def setUp(self):
        self.path = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory())) / "template"
        self.job = ["--template-file", self.path, "--zero-bits", 8]

    def assert_message(self, contents, options, expected_template):
        self.path.write_bytes(contents)
        salt = str(find_least_salt(expected_template))
        self.assertEqual(self.json("search", *self.job, *options)["hits"][0]["salt"], salt)
        self.assertEqual(self.json("verify", *self.job, *options, "--salt", salt)["bytes"],
                         expected_template.replace(b"{salt}", salt.encode()).hex())
        row = json.loads(run("batch", "-", *self.job, *options, stdin='{"id":"a"}\n').stdout)
        self.assertEqual(row["hits"][0]["salt"], salt)

    def test_an_ambiguous_file_is_refused_with_the_cause_and_both_options(self):
        for cause, contents in AMBIGUOUS_FILES:
            self.path.write_bytes(contents)
            for command in ["search"], ["verify", "--salt", 0], ["batch", "-"]:
                with self.subTest(contents=contents, command=command):
                    self.assert_refused(cause, *command, *self.job)
        self.assertRegex(run("search", *self.job).stderr, "--template-exact .* --template-text ")

    def test_the_text_reading_is_independent_of_how_the_file_was_saved(self):
        for _, contents in AMBIGUOUS_FILES:
            with self.subTest(contents):
                self.assert_message(contents, ["--template-text"], TEXT.encode())
        self.assert_message(b"a\r\n{salt} \r\n", ["--template-text"], b"a\n{salt} ")

    def test_the_exact_reading_hashes_every_byte(self):
        contents = b"\xef\xbb\xbf\0\xff{salt}\r\n"
        self.assert_message(contents, ["--template-exact"], contents)

    def test_an_unambiguous_file_needs_no_option(self):
        self.assert_message(b"\xff\r\n{salt} ", [], b"\xff\r\n{salt} ")
        self.assert_message(b"\xef\xbb\xbf68 69{salt}\r\n", ["--hex"], b"hi{salt}")

    def test_the_text_reading_refuses_a_legacy_code_page(self):
        self.path.write_bytes(TEXT.encode("latin-1"))
        self.assert_refused("not UTF-8", "search", *self.job, "--template-text")

    def test_a_wide_encoding_without_a_byte_order_mark_is_named(self):
        for encoding in "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE":
            self.path.write_bytes((TEXT + "\n").encode(encoding))
            for options in [], ["--template-text"], ["--template-exact"]:
                with self.subTest(encoding=encoding, options=options):
                    self.assert_refused(f"the file is in {encoding}", "search", *self.job, *options)

    def test_invalid_use_is_refused(self):
        self.path.write_bytes(b"\xff\xfea\0\0\xd8b\0")
        self.assert_refused("cannot decode byte 5 as UTF-16LE", "search", *self.job, "--template-text")
        self.assert_refused("mutually exclusive", "search", *self.job, "--template-text", "--template-exact")
        self.assert_refused("requires --template-file", "search", "{salt}", "--best", "--template-text")
