"""Batch rows with formats, repeated options, files and pass-through columns."""
import contextlib
import hashlib
import json
import os

from long_runs import LongRunTest
from program import run

DEPLOYER = "0x4e59b44847b379578588920ca78fbf26c0b4956c"
EVENT = {"pubkey": "ab" * 32, "created_at": 1, "kind": 1, "tags": [["e", "1e+5"]], "content": "é {"}


def parse_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def format_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


class BatchRowsTest(LongRunTest):
    def run_batch(self, text, *options, code=0):
        done = run("batch", "-", *options, stdin=text)
        self.assertEqual(done.returncode, code, done.stderr + done.stdout)
        return parse_lines(done.stdout)

    def resume_batch(self, text, *options, code=0):
        output = self.folder / "results.jsonl"
        self.run_batch(text, "--output", output, *options, code=code)
        return parse_lines(output.read_text())

    def test_a_row_has_the_hits_of_its_format_s_command(self):
        rows = [{"format": "create2", "deployer": DEPLOYER, "init-code": "0x6001", "prefix": "abc"},
                {"format": "hashcash", "resource": "a@b", "bits": 8, "date": "270101", "rand": "x"},
                {"format": "Nostr", "event": EVENT, "bits": 6},
                {"template": "a{salt}", "zero_bits": 4}]
        commands = [["create2", "--deployer", DEPLOYER, "--init-code", "0x6001", "--prefix", "abc"],
                    ["hashcash", "a@b", "--bits", 8, "--date", "270101", "--rand", "x"],
                    ["nostr", "--event", json.dumps(EVENT), "--bits", 6],
                    ["search", "a{salt}", "--zero-bits", 4]]
        results = self.run_batch(format_lines(rows))
        self.assertEqual([result["hits"] for result in results],
                         [self.json(*command)["hits"] for command in commands])
        self.assertEqual([result.get("format") for result in results], ["create2", "hashcash", "nostr", None])
        self.assertEqual(results[1]["rand"], "x")

    def test_the_command_line_gives_the_format_and_its_defaults(self):
        results = self.run_batch("id,Init Code,prefix\na,0x6001,\nb,0x6002,0xbe\n",
                                 "--format", "create2", "--deployer", DEPLOYER, "--prefix", "aa")
        self.assertEqual([result["hits"][0]["address"][:4].lower() for result in results], ["0xaa", "0xbe"])
        self.assert_refused("--zero-bits is not an option of hashcash rows",
                            "batch", "-", "--format", "hashcash", "--zero-bits", 8)

    def test_a_csv_file_mixes_formats(self):
        text = ("format,template,resource,bits,date,rand\n"
                ",a{salt},,,,\nhashcash,,a@b,4.0,270101,x\nhashcash,a{salt},a@b,,,\ngit,,,,,\nnone,,,,,\n")
        results = self.run_batch(text, "--zero-bits", 4, code=2)
        self.assertEqual([result["status"] for result in results], ["found"] * 2 + ["error"] * 3)
        self.assertTrue(results[1]["hits"][0]["stamp"].startswith("1:4:270101:a@b::x:"))
        self.assertEqual(results[2]["error"], "line 4: --template is not an option of hashcash rows")
        self.assertIn("cannot use a format that modifies files", results[3]["error"])
        self.assertIn('invalid --format "none": expected one of search, ', results[4]["error"])

    def test_a_title_may_have_the_name_of_a_format_s_option(self):
        self.assertEqual(len(self.run_batch("Date,2027-01-08\ntemplate\n{salt}\n", "--zero-bits", 1)), 1)

    def test_a_repeated_option_is_an_array_or_several_columns_and_replaces_the_default(self):
        stages = ["md5:{digest}", "sha1:00{digest}"]
        expected = self.json("search", "{salt}", "--then", stages[0], "--then", stages[1],
                             "--pattern", "aa", "--pattern", "bb", "--count", 6)["hits"]
        for text in (format_lines([{"template": "{salt}", "then": stages, "pattern": ["aa", "bb"]}]),
                     f"template,then,pattern,then,pattern.1,pattern.2\n{{salt}},{stages[0]},aa,{stages[1]},bb,\n"):
            results = self.run_batch(text, "--count", 6, "--then", "sha256:{digest}", "--contains", "0")
            self.assertEqual(results[0]["hits"], expected)

    def test_a_row_reads_only_regular_files_in_the_input_directory(self):
        directory = self.folder / "inputs"
        (directory / "sub").mkdir(parents=True)
        (directory / "sub/patterns").write_text("aa\r\n", encoding="utf-16")
        outside = self.folder / "inputs-private"
        outside.write_text("private text\n")
        (directory / "link").symlink_to(outside)
        os.mkfifo(directory / "fifo")
        paths = ["sub/patterns", "../inputs-private", str(outside), "link", "fifo", "sub", "-", "missing",
                 "sub/patterns\0x"]
        text = format_lines({"template": "{salt}", "pattern-file": path} for path in paths)
        first, *others = self.run_batch(text, "--input-dir", directory, code=2)
        self.assertEqual(first["hits"][0]["pattern"], "aa")
        for result in others:
            self.assertIn("no such regular file in or below --input-dir", result["error"])
        for result in self.run_batch(text, code=2):
            self.assertIn("only with --input-dir", result["error"])

    def test_a_default_s_file_needs_no_input_directory(self):
        (self.folder / "code").write_text("0x6001\n")
        results = self.run_batch("prefix\naa\nbb\n", "--format", "create2", "--deployer", DEPLOYER,
                                 "--init-code-file", self.folder / "code")
        self.assertEqual([result["status"] for result in results], ["found", "found"])

    def test_a_row_s_path_is_relative_to_the_input_directory_even_if_a_default_has_it(self):
        (self.folder / "inputs").mkdir()
        (self.folder / "code").write_text("0x6001\n")
        (self.folder / "inputs/code").write_text("0x6002\n")
        text = format_lines([{}, {"init-code-file": "code"}])
        options = "--format", "create2", "--prefix", "aa", "--init-code-file", "code"
        with contextlib.chdir(self.folder):
            results = self.run_batch(text, *options, "--input-dir", "inputs")
            self.assertIn("only with --input-dir", self.run_batch(text, *options, code=2)[1]["error"])
        self.assertEqual([result["hits"] for result in results],
                         [self.json("create2", "--prefix", "aa", "--init-code", code)["hits"]
                          for code in ("0x6001", "0x6002")])

    def test_a_default_that_no_row_takes_is_reported(self):
        options = "batch", "-", "--prefix", "0", "--bits", 4
        self.assert_refused("--bits is not an option of search rows", *options, stdin="template\na{salt}\n")
        rows = [{"template": "a{salt}"}, {"format": "hashcash", "resource": "a"}]
        self.assertEqual(run(*options, stdin=format_lines(rows)).stderr, "")
        self.assertRegex(run(*options, stdin=format_lines(rows[:1])).stderr, "^[^\n]*--bits was ignored[^\n]*\n$")

    def test_before_and_after_are_separate_defaults(self):
        text = format_lines([{}, {"before": "a"}, {"after": "b"}, {"after": ""}, {"template": "c{salt}"}])
        results = self.run_batch(text, "--zero-bits", 8, "--before", "<", "--after", ">")
        self.assertEqual([result["hits"] for result in results],
                         [self.json("search", template, "--zero-bits", 8)["hits"]
                          for template in ("<{salt}>", "a{salt}>", "<{salt}b", "<{salt}", "c{salt}")])

    def test_before_and_after_are_literal(self):
        before, after = '{"a":{"salt":"{salt}","n":', "}}"
        for text in (format_lines([{"before": before, "after": after}]),
                     'before,after\n"' + before.replace('"', '""') + f'",{after}\n'):
            hit = self.run_batch(text, "--zero-bits", 4)[0]["hits"][0]
            self.assertEqual(hashlib.sha256(f"{before}{hit['salt']}{after}".encode()).hexdigest(), hit["digest"])
        self.assertEqual(self.json("search", "--before", before, "--after", after, "--zero-bits", 4)["hits"], [hit])
        result = self.run_batch('{"template":"{salt}","after":"x"}\n', "--zero-bits", 4, code=2)[0]
        self.assertIn("mutually exclusive", result["error"])

    def test_named_columns_and_the_pandas_index_pass_through(self):
        for index_name in "", "Unnamed: 0":
            text = f'{index_name},Customer,template,owner\n0,"É, ""x""",a{{salt}},\n1,b,no salt,c\n'
            results = self.run_batch(text, "--zero-bits", 1, "--pass-through", "customer,owner", code=2)
            self.assertEqual([(result["index"], result["customer"], result["owner"], result["status"])
                              for result in results], [("0", 'É, "x"', "", "found"), ("1", "b", "c", "error")])

    def test_json_values_pass_through_with_their_types(self):
        values = [None, True, 1.5, 2**70, "a\n{", [], {"salt": "9", "a": [1, {}, [None, ":"]], "b:": "["}]
        text = format_lines({"date": "x", "data": value, "template": "{salt}"} for value in values)
        results = self.run_batch(text, "--zero-bits", 1, "--pass-through", "data", "--pass-through", "date")
        self.assertEqual([(result["data"], result["date"]) for result in results], [(value, "x") for value in values])

    def test_other_columns_are_still_refused(self):
        for cause, text, options in [
                ('unknown column "customer"', "template,customer\n", []),
                ('unknown column "zero-bit"', "template,customer,zero-bit\n", ["--pass-through", "customer"]),
                ('unknown column "deployer"', "template,deployer\n", []),
                ('--pass-through "costumer": the header has no such', "template\n", ["--pass-through", "costumer"]),
                ('--pass-through "Status": the result has', "template,status\n", ["--pass-through", "Status"])]:
            self.assert_refused(cause, "batch", "-", *options, stdin=text)

    def test_a_resumed_run_rewrites_changed_columns_without_searching(self):
        options = "--zero-bits", 8, "--pass-through", "customer"
        first = self.resume_batch("template,customer\nx{salt},a\nx{salt},b\ny{salt},c\n", *options)
        self.assertEqual(self.resume_batch("template,customer\nx{salt},a\nx{salt},b\ny{salt},c\n", *options), first)
        second = self.resume_batch("template,customer\nx{salt},a\nx{salt},new\ny{salt},c\n", *options)
        self.assertEqual((second[0], second[2]), (first[0], first[2]))
        self.assertEqual((second[1]["customer"], second[1]["hashes"], second[1]["hits"]), ("new", "0", first[1]["hits"]))
        third = self.resume_batch("template\nx{salt}\nx{salt}\ny{salt}\n", "--zero-bits", 8)
        self.assertEqual([(result["hits"], "customer" in result) for result in third],
                         [(result["hits"], False) for result in first])

    def test_a_resumed_run_keeps_or_updates_a_format_s_fields(self):
        def mine(note):
            return self.resume_batch(format_lines([{"format": "nostr", "bits": 8, "event": {**EVENT, "note": note}}]))

        first = mine("old")
        self.assertEqual(mine("old"), first)
        [second] = mine("new")
        self.assertEqual((json.loads(second["hits"][0]["event"])["note"], second["hashes"]), ("new", "0"))

    def test_a_column_is_not_taken_for_a_stopped_row_s_position(self):
        text = format_lines([{"template": "{salt}", "zero-bits": 8, "data": [[{"salt": "1"}], {"x": [], "next": "9999"}]}])
        self.resume_batch(text, "--pass-through", "data", "--timeout", 0, code=3)
        self.assertEqual(self.resume_batch(text, "--pass-through", "data")[0]["hits"],
                         self.json("search", "{salt}", "--zero-bits", 8)["hits"])

    def test_generated_values_are_refused_with_an_output_file(self):
        text = '{"format":"hashcash","resource":"a","bits":4}\n'
        self.assertEqual(self.run_batch(text)[0]["status"], "found")
        self.assertIn("--output requires --date and --rand", self.resume_batch(text, code=2)[0]["error"])

    def test_in_completion_order_a_hard_row_delays_no_other(self):
        for threads in 1, 2:
            process = self.start("batch", "-", "--order", "completion", "-j", threads, "--device", "cpu", "--quiet")
            print('{"template":"{salt}","zero-bits":200}', file=process.stdin, flush=True)
            for line_number in range(2, 12):
                print('{"template":"{salt}","zero-bits":4}', file=process.stdin, flush=True)
                self.assertEqual(json.loads(process.stdout.readline())["line"], line_number)
            # This row is hard too, by its expected time, but its first salt is a hit.
            print(json.dumps({"template": "{salt}", "prefix": hashlib.sha256(b"0").hexdigest()}),
                  file=process.stdin, flush=True)
            self.assertEqual(json.loads(process.stdout.readline())["line"], 12)
            process.terminate()
            self.assertEqual(process.wait(), 143)
        self.assert_refused("mutually exclusive", "batch", "-", "--order", "completion", "--output", self.folder / "x")
