"""Threads, fork, and the interpreter's exit."""
import concurrent.futures
import multiprocessing
import signal
import subprocess
import sys
import threading
import unittest

import minsalt
from oracle import ENDLESS

JOB = {"template": "{salt}.Как ваши дела?", "hash": "md5", "suffix": "00000000", "from_": 100_000_000}


def search_in_both_ways(options):
    return [minsalt.search(**options), *minsalt.search_many([options] * 3)]


def run_script(script):
    return subprocess.run([sys.executable, "-c", "import minsalt, os, signal, sys, threading\n" + script],
                          capture_output=True, text=True, timeout=120)


class Processes(unittest.TestCase):
    def check_executor(self, executor):
        with executor:
            for results in executor.map(search_in_both_ways, [JOB] * 3, timeout=120):
                self.assertEqual([result.salt for result in results], [105956003] * 4)
            with self.assertRaisesRegex(ValueError, "md6"):
                executor.submit(search_in_both_ways, {**JOB, "hash": "md6"}).result()

    def test_threads(self):
        self.check_executor(concurrent.futures.ThreadPoolExecutor(3))

    def test_each_start_method_while_the_parent_searches(self):
        is_running, stop = threading.Event(), threading.Event()
        thread = threading.Thread(target=minsalt.search, args=["a{salt}"],
                                  kwargs={**ENDLESS, "stop": stop, "on_progress": lambda _: is_running.set()})
        thread.start()
        self.addCleanup(thread.join)
        self.addCleanup(stop.set)
        is_running.wait()
        for method in "fork", "spawn", "forkserver":
            with self.subTest(method):
                self.check_executor(concurrent.futures.ProcessPoolExecutor(2, multiprocessing.get_context(method)))

    def test_a_child_refuses_an_inherited_iterator_and_exits_normally(self):
        process = run_script("results = minsalt.search_many(['a{salt}'] * 3, prefix='0')\n"
                             "next(results)\n"
                             "if os.fork() == 0: next(results)\n"
                             "print(os.waitstatus_to_exitcode(os.wait()[1]), len(list(results)))")
        self.assertEqual(process.stdout, "1 2\n")
        self.assertRegex(process.stderr, "RuntimeError: .*before fork")

    def test_a_device_works_in_the_parent_and_is_refused_in_a_forked_child(self):
        process = run_script("device = minsalt.list_devices()[0].id\n"
                             "def search():\n"
                             "    print(minsalt.search('hello{salt}', zero_bits=16, device=device).salt, flush=True)\n"
                             "search()\n"
                             "if os.fork() == 0:\n"
                             "    try: search()\n"
                             "    except ValueError as error: print(error, flush=True)\n"
                             "    os._exit(0)\n"
                             "os.wait()")
        self.assertRegex(process.stdout, "^60067\n.*before fork", process.stderr)

    def test_the_interpreter_exits_while_daemon_threads_search(self):
        process = run_script("is_running = threading.Event()\n"
                             "def run_short_searches():\n"
                             "    while True: minsalt.search('a{salt}', zero_bits=14)\n"
                             "for target in (run_short_searches,\n"
                             "               lambda: next(minsalt.search_many(['a{salt}'], zero_bits=200)),\n"
                             "               lambda: minsalt.search('a{salt}', zero_bits=200,\n"
                             "                                      on_progress=lambda _: is_running.set())):\n"
                             "    threading.Thread(target=target, daemon=True).start()\n"
                             "is_running.wait()")
        self.assertEqual((process.returncode, process.stderr), (0, ""))

    def test_an_unhandled_ctrl_c_prints_the_position_and_ends_by_the_signal(self):
        process = run_script("signal.signal(signal.SIGINT, signal.default_int_handler)\n"
                             "minsalt.search('a{salt}', zero_bits=200,\n"
                             "               on_progress=lambda _: os.kill(os.getpid(), signal.SIGINT))")
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertRegex(process.stderr, r"KeyboardInterrupt\n.*resume with from_=[1-9]")
