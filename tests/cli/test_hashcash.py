import hashlib
import itertools
import os
import re
import time

from program import ProgramTest, run


class HashcashTest(ProgramTest):
    def test_a_given_date_and_random_field_give_the_least_counter(self):
        start = "1:10:2701051200:{A}@example.org:note=1:abc=:"
        for counter in itertools.count():
            stamp = start + str(counter).zfill(64 + 55 - len(start))
            digest = hashlib.sha1(stamp.encode()).hexdigest()
            if int(digest, 16) >> 150 == 0:
                break
        args = ["hashcash", "{A}@example.org", "--bits", 10, "--date", "2701051200", "--rand", "abc=",
                "--extension", "note=1"]
        self.assertEqual(run(*args).stdout, stamp + "\n")
        hit, = self.json(*args)["hits"]
        self.assertEqual((hit["stamp"], hit["digest"]), (stamp, digest))

    def test_by_default_a_stamp_is_fresh_and_dated_today_in_utc(self):
        days = {time.strftime("%y%m%d", time.gmtime())}
        # At any hour, one of these zones is in another day than UTC.
        stamps = [run("hashcash", "r", "--bits", 4, env=os.environ | {"TZ": zone}).stdout.split(":")
                  for zone in ("X-13", "X+13")]
        days.add(time.strftime("%y%m%d", time.gmtime()))
        self.assertLessEqual({stamp[2] for stamp in stamps}, days)
        self.assertNotEqual(stamps[0][5], stamps[1][5])

    def test_a_stopped_run_tells_all_that_it_takes_to_go_on(self):
        done = run("hashcash", "r", "--bits", 99, "--timeout", 0.01, "--json")
        self.assertEqual(done.returncode, 3)
        way_on = dict(re.findall(r"(--date|--rand|--from) ([\w+/]+)", done.stderr))
        result = self.json("hashcash", "r", "--bits", 99, *itertools.chain(*way_on.items()),
                           "--to", way_on["--from"], code=1)
        for key in "date", "rand":
            self.assertIn(f'"{key}":"{result[key]}"', done.stdout)

    def test_bad_input_is_refused_with_its_cause(self):
        self.assert_refused("colon", "hashcash", "a::x:y")
        self.assert_refused("line break", "hashcash", "a@example.org\r\nBcc b@example.org")
        self.assert_refused('resource "": the value is empty', "hashcash", "")
        self.assert_refused("limit of 256 bytes", "hashcash", "a" * 257)
        self.assert_refused("from 0 to 160", "hashcash", "a", "--bits", 161)
        self.assert_refused("YYMMDD", "hashcash", "a", "--date", "2027-01-05")
        self.assert_refused("rand", "hashcash", "a", "--rand", "a-b")
        self.assert_refused("rand", "hashcash", "a", "--rand", "")
