"""Help, the spellings of options, and the form of usage errors."""
from program import ProgramTest, run

JOB = "search", "a{salt}", "--zero-bits", 8


class HelpTest(ProgramTest):
    def test_help_is_also_a_command(self):
        for words in [], ["search"], ["fetch"], ["--help"]:
            done = run("help", *words)
            self.assertEqual((done.returncode, done.stdout), (0, run(*words, "--help").stdout))
        self.assert_refused('unknown command "serch"', "help", "serch")

    def test_every_spelling_of_a_run_option_gives_the_same_hits(self):
        expected = self.json(*JOB)["hits"]
        for options in (["-j", 1], ["-j1"], ["-j=1"], ["--jobs", 0], ["--threads=auto"], ["--grain", "auto"],
                        ["--timeout", "5m"], ["--timeout", "1h30m"], ["--hex=no"]):
            self.assertEqual(self.json(*JOB, *options)["hits"], expected)

    def test_an_error_names_the_option_and_the_value(self):
        for options, message in [
                (["--hash", "md5", "--hash", "sha1"], '--hash is specified twice, as "md5" and "sha1"; it takes one value'),
                (["-j1", "--threads", 2], '--threads is specified twice, as "1" and "2"; it takes one value'),
                (["--best", "--count", 2], "--best and --count 2 are mutually exclusive: --best finds one salt"),
                (["--from", 10, "--to", 5], "--from 10 exceeds --to 5"),
                (["--to", "1e9"], f'invalid --to "1e9": expected an integer from 0 to {2**64 - 1}, without an exponent'),
                (["--hex=maybe"], 'invalid --hex "maybe": expected one of true, false, yes, no, 1, 0'),
                (["--prefix"], "missing value: expected --prefix HEX"),
                (["--colour"], 'unknown option "--colour"; see `minsalt search --help`'),
                (["extra"], 'unexpected operand "extra"; see `minsalt search --help`')]:
            done = run(*JOB, *options)
            self.assertEqual((done.returncode, done.stderr), (2, f"minsalt: {message}\n"))
