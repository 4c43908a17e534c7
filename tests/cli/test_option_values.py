"""What an unset shell variable leaves in a command line."""
import os
import re

from long_runs import LongRunTest
from program import run


class OptionValueTest(LongRunTest):
    def test_an_empty_value_never_consumes_the_next_argument(self):
        option_count = 0
        for command in re.findall(r"^  ([a-z]\w+)  ", run("--help").stdout, re.M):
            for option in re.findall(r"^  (--[\w-]+) [A-Z']", run(command, "--help").stdout, re.M):
                with self.subTest(command=command, option=option):
                    self.assertIn("Usage:", run(command, option + "=", "--help", cwd=self.folder).stdout)
                    option_count += 1
        self.assertGreater(option_count, 100)

    def test_an_empty_value_is_the_empty_string(self):
        stamp = ["hashcash", "r", "--date", "240101", "--rand", "a"]
        self.assertEqual(self.json(*stamp, "--extension=", "--bits=4")["hits"],
                         self.json(*stamp, "--bits=4")["hits"])

    def test_a_missing_value_is_refused(self):
        for cause, *options in [['--checkpoint "": the value is empty', "--checkpoint=", "--json"],
                                ["missing value for --checkpoint before --json", "--checkpoint", "--json"],
                                ["missing value for --checkpoint before --jsno", "--checkpoint", "--jsno"],
                                ["missing value for --checkpoint before --bit=4", "--checkpoint", "--bit=4"],
                                ["missing value for --checkpoint before -h", "--checkpoint", "-h"],
                                ["missing value for --checkpoint before --;", "--checkpoint", "--"],
                                ['invalid --best ""', "--best="]]:
            with self.subTest(options):
                self.assert_refused(cause, "search", "{salt}", "--zero-bits", 1, *options, cwd=self.folder)
        self.assertEqual(os.listdir(self.folder), [])

    def test_a_repeated_single_valued_option_is_refused(self):
        self.assert_refused("--zero-bits is specified twice", "search", "{salt}", "--zero-bits", 1, "--zero-bits=2")

    def test_values_and_operands_that_resemble_options_are_kept(self):
        for words, expected in [(["--extension=--bits", "r"], ":r:--bits:"),
                                *((["--extension", value, "r"], f":r:{value}:")
                                  for value in ("-", "-5", "-_x", "-hx", "---")),
                                (["--", "--rand="], ":--rand=::")]:
            with self.subTest(words):
                self.assertIn(expected, run("hashcash", "--bits", 0, *words).stdout)
