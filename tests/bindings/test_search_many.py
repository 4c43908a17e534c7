import itertools
import unittest

import minsalt
from oracle import ENDLESS, find_salts


class SearchMany(unittest.TestCase):
    def test_results_come_in_order_with_their_ids(self):
        jobs = [{"id": index, "template": f"{index}:{{salt}}", **({"prefix": "0000"} if index == 1 else {})}
                for index in range(6000)]
        results = minsalt.search_many(jobs, prefix="0", threads=2, max_pending=10_000)
        self.assertEqual([(result.id, result.salt) for result in results],
                         [(job["id"], *find_salts(f"{job['id']}:", job.get("prefix", "0"))) for job in jobs])

    def test_a_job_overrides_defaults_as_a_batch_row_does(self):
        defaults = {"before": "a", "after": "z", "pattern": "0", "contains": "00", "from_": 5}
        for job, expected_options in [
                ({}, defaults),
                ({"from": 900}, {**defaults, "from_": 900}),
                ({"from_": None, "after": "y"}, {**defaults, "after": "y"}),
                ({"contains": "abc"}, {"before": "a", "after": "z", "contains": "abc", "from_": 5}),
                ("b{salt}", {"template": "b{salt}", "pattern": "0", "contains": "00", "from_": 5})]:
            with self.subTest(job):
                [result] = minsalt.search_many([job], **defaults)
                self.assertEqual(result.hits, minsalt.search(**expected_options).hits)

    def test_an_endless_input_is_read_at_most_max_pending_ahead(self):
        for max_pending in 1, 10:
            counter = itertools.count()
            jobs = (f"{index}:{{salt}}" for index in counter)
            results = minsalt.search_many(jobs, prefix="0", max_pending=max_pending)
            self.assertEqual(len(list(itertools.islice(results, 50))), 50)
            self.assertLess(next(counter), 50 + max_pending)

    def test_an_invalid_job_is_raised_in_its_position(self):
        results = minsalt.search_many(["a{salt}", "no placeholder", "b{salt}"], prefix="0")
        self.assertEqual([next(results).salt], find_salts("a", "0"))
        with self.assertRaisesRegex(ValueError, "{salt}") as context:
            next(results)
        self.assertEqual(context.exception.next, 1)

    def test_errors_can_be_returned_and_formats_mixed(self):
        jobs = [{"template": "{salt}", "prefx": "0"}, None, {"template": "\ud800{salt}"}, {"template": "{salt}"},
                {"format": "git", "prefix": "0", "dry_run": True}, {1: 2},
                {"format": "hashcash", "resource": "a@b", "bits": 4}]
        *errors, stamp = minsalt.search_many(jobs, return_exceptions=True)
        for error, expected_text in zip(errors, ["prefx", "template", "surrogates", "condition", "git", "option name"],
                                        strict=True):
            self.assertIsInstance(error, ValueError)
            self.assertIn(expected_text, str(error))
        self.assertRegex(stamp.hit.fields["stamp"], "^1:4:")

    def test_an_error_of_the_input_follows_the_earlier_results(self):
        def generate_jobs():
            yield "a{salt}"
            raise KeyError

        results = minsalt.search_many(generate_jobs(), prefix="000")
        self.assertEqual([next(results).salt], find_salts("a", "000"))
        self.assertRaises(KeyError, next, results)

    def test_ctrl_c_names_the_job_to_resume_with(self):
        results = minsalt.search_many([{"zero_bits": 1}, ENDLESS], template="a{salt}")
        next(results)
        with self.assertRaises(KeyboardInterrupt) as context:
            results.throw(KeyboardInterrupt)
        self.assertEqual(context.exception.__notes__, ["resume with the job at index 1"])

    def test_the_timeout_applies_to_each_job(self):
        results = minsalt.search_many(["a{salt}", "b{salt}"], **ENDLESS, timeout=0.02)
        self.assertEqual([result.status for result in results], ["stopped", "stopped"])

    def test_closing_abandons_a_running_job(self):
        results = minsalt.search_many([{"zero_bits": 1}, ENDLESS], template="a{salt}")
        self.assertEqual(next(results).status, "found")
        results.close()
        self.assertEqual(list(results), [])

    def test_invalid_settings(self):
        for expected_text, jobs, options in [("str", "a{salt}", {}), ("max_pending", [], {"max_pending": 0}),
                                             ("threads", [], {"threads": -1}), ("checkpoint", [], {"checkpoint": "x"})]:
            with self.subTest(expected_text), self.assertRaisesRegex(ValueError, expected_text):
                list(minsalt.search_many(jobs, **options))
