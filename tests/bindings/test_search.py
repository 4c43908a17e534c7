import hashlib
import itertools
import json
import pickle
import signal
import tempfile
import threading
import unittest
from pathlib import Path

import minsalt
from oracle import ENDLESS, find_salts


class Search(unittest.TestCase):
    def test_the_result_agrees_with_hashlib(self):
        result = minsalt.search("é{salt}", hash="md5", prefix="000", count=3, threads=2, backend=None)
        self.assertEqual([hit.salt for hit in result.hits], find_salts("é", "000", 3, "md5"))
        self.assertEqual(result.digest, hashlib.md5(f"é{result.salt}".encode()).hexdigest())
        self.assertEqual(result.hit.fields["salt_text"], str(result.salt))
        self.assertEqual((result.status, result.next), ("found", result.hits[-1].salt + 1))
        self.assertEqual(result.devices, {"cpu": result.hashes})

    def test_a_search_that_moves_to_the_background_has_the_same_answer(self):
        result = minsalt.search("{salt}.Как ваши дела?", hash="md5", suffix="00000000", from_=80_000_000)
        self.assertEqual(result.salt, 105956003)
        self.assertGreaterEqual(result.hashes, result.next - 80_000_000)
        # A checkpoint keeps the whole search in the background.
        for goal in {"prefix": "0000", "count": 200}, {"best": True, "to": 10**7}:
            with tempfile.TemporaryDirectory() as directory:
                self.assertEqual(minsalt.search("a{salt}", **goal).hits,
                                 minsalt.search("a{salt}", **goal, checkpoint=Path(directory) / "saved").hits)

    def test_a_result_without_a_hit_has_no_salt(self):
        result = minsalt.search("a{salt}", **ENDLESS, from_=2**64 - 10)
        self.assertEqual((result.status, result.hits, result.next), ("exhausted", [], None))
        with self.assertRaisesRegex(LookupError, "exhausted"):
            result.salt

    def test_many_hits_behave_as_a_list(self):
        result = minsalt.search("a{salt}", prefix="0", count=2000)
        self.assertEqual([hit.salt for hit in result.hits], find_salts("a", "0", 2000))
        self.assertEqual(result.hits[-2:], [result.hits[1998], result.hits[-1]])
        self.assertEqual(pickle.loads(pickle.dumps(result)), result)

    def test_values_of_each_type(self):
        expected = minsalt.search("00ff{salt}", hex=True, prefix="ab", to=1000).hits
        self.assertEqual(len(expected), 1)
        self.assertEqual(minsalt.search(b"\0\xff{salt}", prefix=bytearray(b"\xab"), to=1e9, best=False).hits, expected)
        twice = minsalt.search("a{salt}", then=["sha256:{digest}"], prefix="00")
        self.assertEqual(twice.hits, minsalt.search("a{salt}", hash="sha256d", prefix="00").hits)

    def test_invalid_input_raises_value_error(self):
        for expected_text, options in [("md6", {"hash": "md6"}), ("prefx", {"prefx": "00"}), ("int", {"suffix": 0xde}),
                                       ("bool", {"count": True}), ("-1", {"from_": -1}), ("list", {"hash": ["md5"]}),
                                       (str(2**64), {"to": 2**64}), ("scrypt", {"format": "scrypt"}),
                                       ("object", {"width": object()}), ("tpu", {"device": "tpu"}),
                                       ("surrogates", {"alphabet": "a\ud800"}), ("template", {"template": "{salt}"}),
                                       ("stop", {"stop": True}), ("on_progress", {"on_progress": 1})]:
            with self.subTest(options), self.assertRaisesRegex(ValueError, expected_text):
                minsalt.search("a{salt}", prefix="00", **options)
        with self.assertRaisesRegex(ValueError, "template"):
            minsalt.search(prefix="00")

    def test_a_float_is_not_hashed_as_text(self):
        # A data frame has NaN for an empty cell, and 7.0 for 7 in a column that has one.
        for name, value in itertools.product(["before", "after", "alphabet"], [float("nan"), 17.0]):
            with self.subTest(name=name, value=value), self.assertRaisesRegex(ValueError, f"--{name}.*float"):
                minsalt.search(**{"before": "a", name: value}, prefix="0")
        self.assertEqual([minsalt.search("a{salt}", zero_bits=8.0).salt], find_salts("a", "00"))

    def test_a_file_error_raises_os_error(self):
        with tempfile.TemporaryDirectory() as directory, self.assertRaises(FileNotFoundError):
            minsalt.search("a{salt}", prefix="00", checkpoint=Path(directory) / "missing/saved")

    def test_verification(self):
        [salt] = find_salts("a", "00")
        verification = minsalt.verify("a{salt}", salt=salt, prefix="00")
        self.assertTrue(verification)
        self.assertEqual(hashlib.sha256(verification.message).hexdigest(), verification.hit.digest)
        self.assertFalse(minsalt.verify("a{salt}", salt=salt - 1, prefix="00"))
        self.assertFalse(minsalt.verify("a{salt}", salt=salt, prefix="00", to=salt - 1))
        with self.assertRaisesRegex(ValueError, "-1"):
            minsalt.verify("a{salt}", salt=-1)


class Formats(unittest.TestCase):
    def test_hashcash(self):
        result = minsalt.search("a@b", format="hashcash", bits=12)
        stamp = result.hit.fields["stamp"]
        self.assertRegex(hashlib.sha1(stamp.encode()).hexdigest(), "^000")
        self.assertIn(result.fields["rand"], stamp)

    def test_nostr_takes_a_dict(self):
        event = {"pubkey": "ab" * 32, "created_at": 1, "kind": 1, "content": "é", "tags": []}
        mined = json.loads(minsalt.search(format="nostr", event=event, bits=8).hit.fields["event"])
        serialized = json.dumps([0, event["pubkey"], 1, 1, mined["tags"], "é"], separators=(",", ":"),
                                ensure_ascii=False)
        self.assertEqual(hashlib.sha256(serialized.encode()).hexdigest(), mined["id"])
        self.assertRegex(mined["id"], "^00")

    def test_create2_takes_bytes(self):
        # Example 0 of EIP-1014.
        verification = minsalt.verify(format="create2", salt=0, deployer=bytes(20), init_code=b"\0", prefix="4d")
        self.assertTrue(verification)
        self.assertEqual(verification.hit.fields["address"], "0x4D1A2e2bB4F88F0250f26Ffff098B0b30B26BF38")

    def test_the_lists(self):
        self.assertLessEqual({"search", "create2", "git", "nostr", "hashcash", "bitcoin"}, set(minsalt.list_formats()))
        self.assertLessEqual({"template", "from_", "zero_bits", "threads"},
                             {option.name for option in minsalt.list_options()})
        backend = minsalt.list_backends()[-1]
        self.assertEqual(minsalt.search("a{salt}", prefix="00", backend=backend).backend, backend)


class Stopping(unittest.TestCase):
    def test_a_timeout(self):
        for timeout in 0, 0.001, 0.03:
            self.assertEqual(minsalt.search("a{salt}", **ENDLESS, timeout=timeout).status, "stopped")

    def test_another_thread_runs_and_stops_the_search(self):
        is_running, stop = threading.Event(), threading.Event()
        thread = threading.Thread(target=lambda: (is_running.wait(), stop.set()))
        thread.start()
        reports = []
        result = minsalt.search("a{salt}", **ENDLESS, stop=stop,
                                on_progress=lambda progress: (reports.append(progress), is_running.set()))
        thread.join()
        self.assertEqual(result.status, "stopped")
        self.assertTrue(0 < reports[0].next <= result.next)

    def test_ctrl_c_gives_the_position_and_the_hits_so_far(self):
        def interrupt(progress):
            if progress.hit_count > 0:
                signal.raise_signal(signal.SIGINT)

        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        with self.assertRaises(KeyboardInterrupt) as context:
            minsalt.search("a{salt}", prefix="0000", count=10**7, on_progress=interrupt)
        error = pickle.loads(pickle.dumps(context.exception))
        self.assertIs(type(error), KeyboardInterrupt)
        self.assertRegex(error.__notes__[0], f"from_={error.next}, .*get_partial_result")
        hits = minsalt.get_partial_result(error).hits
        self.assertEqual(hits + minsalt.search("a{salt}", prefix="0000", from_=error.next).hits,
                         minsalt.search("a{salt}", prefix="0000", count=len(hits) + 1).hits)

    def test_a_signal_handler_runs_without_a_callback(self):
        def raise_timeout(*_):
            raise TimeoutError

        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, raise_timeout))
        for run in (lambda: minsalt.search("a{salt}", **ENDLESS),
                    lambda: next(minsalt.search_many(["a{salt}"] * 10_000, **ENDLESS, max_pending=10_000))):
            with self.assertRaises(TimeoutError):
                signal.setitimer(signal.ITIMER_REAL, 0.2)
                run()
