import hashlib
import os
import re
import shutil
import signal
import subprocess

from program import MINSALT, ProgramTest, run
from repository import Repository

SIGNOFF = "Signed-off-by: Test <test@example.org>\n"
LONG_BODY = "A line of the body.\n" * 20
MESSAGES = ["Subject\n", f"Subject\n\n{SIGNOFF}", "Long subject" * 20 + "\n", f"Subject\n\n{LONG_BODY}",
            f"Subject\n\n{LONG_BODY}\n{SIGNOFF}", f"Subject\n\n{LONG_BODY}\nAcked-by: Other\n"]


class GitTest(ProgramTest):
    def setUp(self):
        self.repo = Repository(self)
        self.old = self.repo.commit("Subject {salt}\n\nBody.\n\nSigned-off-by: Test <test@example.org>\n")

    def mine(self, prefix, *args):
        done = run("git", "--prefix", prefix, *args, **self.repo.inside)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.split()

    def assert_refused_untouched(self, cause, *args):
        before = self.repo.files()
        self.assert_refused(cause, "git", *(args or ["--prefix", "ab"]), **self.repo.inside)
        self.assertEqual(self.repo.files(), before)

    def meanwhile(self, step, command):
        """Puts a git on PATH that runs `command` just before minsalt's git takes `step`."""
        shim = self.repo.home / "git"
        shim.write_text(f'#!/bin/sh\nPATH=${{PATH#*:}}\ncase "$*" in *"{step}"*) {command} >&2;; esac\n'
                        'exec git "$@"\n')
        shim.chmod(0o755)
        return {"cwd": self.repo.path,
                "env": self.repo.env | {"PATH": f"{self.repo.home}:{os.environ['PATH']}"}}

    def test_the_branch_moves_and_both_ids_are_printed_and_logged(self):
        visible = self.repo.visible()
        old, new = self.mine("0xC0d")
        self.assertEqual((old, new, new[:3]), (self.old, self.repo.head(), "c0d"))
        self.assertEqual(self.repo.visible(), visible)
        self.assertEqual(self.repo.git("symbolic-ref", "HEAD"), "refs/heads/main\n")
        for ref in "HEAD", "main":
            self.assertEqual(self.repo.git("reflog", "--format=%H", ref).split(), [new, old])

    def test_the_salt_is_the_least_padding(self):
        result = self.json("git", "--prefix", "ab", **self.repo.inside)
        self.assertEqual((result["ref"], result["old_id"]), ("refs/heads/main", self.old))
        text = self.repo.git("cat-file", "commit", "HEAD")
        start, padding, end = re.split(r"(?<=\npadding )([ \t]+)", text)
        for salt in range(10_000):
            blanks = f"{salt:0{len(padding)}b}".translate(str.maketrans("01", " \t"))
            digest = hashlib.sha1(f"commit {len(text)}\0{start}{blanks}{end}".encode()).hexdigest()
            if digest.startswith("ab"):
                break
        self.assertEqual(result["hits"], [{"salt": str(salt), "digest": digest}])

    def test_the_index_and_the_work_tree_stay(self):
        (self.repo.path / "file").write_text("staged")
        self.repo.git("add", "file")
        (self.repo.path / "file").write_text("not staged")
        before = self.repo.files()
        self.mine("ab")
        changed = {str(path.relative_to(self.repo.path / ".git")).split("/")[0]
                   for path, _ in self.repo.files().items() - before.items()}
        self.assertEqual(changed, {"objects", "refs", "logs"})

    def test_a_second_run_replaces_the_padding(self):
        _, first = self.mine("ab")
        self.assertEqual(self.mine("cd")[0], first)
        self.assertEqual(self.mine("ab")[1], first)
        before = self.repo.files()
        self.assertEqual(self.mine("ab"), [first, first])
        self.assertEqual(self.repo.files(), before)

    def get_derived_texts(self, commit):
        """What git shows of the commit, and the messages that it derives from it."""
        git = self.repo.git
        git("switch", "-C", "derived", commit)
        texts = [git("log", "-1"), git("format-patch", "-1", "--stdout"), git("shortlog", "-1", "HEAD"),
                 git("for-each-ref", "--format=%(subject)|%(trailers)", "refs/heads/derived")]
        for start, *command in [(commit, "revert", "--no-edit", commit), (commit, "rebase", "--signoff", self.old),
                                (commit, "commit", "--amend", "--no-edit", "--signoff"),
                                (self.old, "cherry-pick", "-x", "--signoff", commit)]:
            git("switch", "--detach", start)
            git(*command)
            texts.append(git("log", "-1", "--format=%B"))
        return [text.replace(commit, "ID") for text in texts]

    def test_git_derives_the_same_texts_from_a_mined_commit(self):
        for message in MESSAGES:
            with self.subTest(message):
                self.repo.git("switch", "--detach", self.old)
                self.repo.commit(message)
                old, new = self.mine("ab")
                self.assertEqual(self.get_derived_texts(new), self.get_derived_texts(old))

    def test_mined_commits_survive_gc_and_a_checked_push(self):
        self.repo.git("init", "--bare", "../remote")
        self.repo.git("-C", "../remote", "config", "receive.fsckObjects", "true")
        for message in MESSAGES:
            self.repo.commit(message)
            self.mine("ab")
        self.repo.git("gc")
        self.repo.git("push", "../remote", "main")
        self.assertEqual(self.repo.git("-C", "../remote", "rev-parse", "main").strip(), self.repo.head())

    def test_an_amended_commit_keeps_one_padding(self):
        self.mine("ab")
        self.repo.git("commit", "--amend", "-m", MESSAGES[3])
        self.mine("cd")
        self.assertEqual(len(re.findall(r"[ \t]{64,}", self.repo.git("cat-file", "commit", "HEAD"))), 1)

    def test_a_dry_run_tells_the_id_and_writes_nothing(self):
        before = self.repo.files()
        told = self.mine("abc", "--dry-run")
        self.assertEqual(self.repo.files(), before)
        self.assertEqual(self.mine("abc"), told)

    def test_a_detached_head_moves_alone(self):
        self.repo.git("switch", "--detach")
        self.assertEqual(self.mine("ab")[1], self.repo.head())
        self.assertEqual(self.repo.git("rev-parse", "main").strip(), self.old)

    def test_it_works_in_a_folder_of_a_linked_work_tree(self):
        self.repo.git("worktree", "add", "-b", "side", "../side")
        folder = self.repo.home / "side" / "folder"
        folder.mkdir()
        hit = self.json("git", "--prefix", "ab", cwd=folder, env=self.repo.env)["hits"][0]
        self.assertEqual(self.repo.git("rev-parse", "main", "side").split(), [self.old, hit["digest"]])

    def test_a_shallow_boundary_is_refused_until_the_clone_is_deepened(self):
        self.repo.commit("Second\n")
        self.repo.commit("Third\n")
        origin = self.repo.path.rename(self.repo.home / "origin")
        self.repo.path.mkdir()
        self.repo.git("clone", "--depth", "1", origin.as_uri(), ".")
        self.assert_refused_untouched("shallow clone")
        self.repo.git("fetch", "--deepen=1")
        self.mine("ab")
        self.assertEqual(self.repo.git("log", "--format=%s"), "Third\nSecond\n")
        self.repo.git("gc")
        self.repo.git("push", "origin", "HEAD:mined")

    def test_a_replaced_or_grafted_head_is_refused_and_its_child_is_not(self):
        head = self.repo.commit("Second\n")
        self.repo.git("replace", "--graft", head)
        self.assert_refused_untouched("HEAD is replaced")
        self.repo.git("replace", "-d", head)
        (self.repo.path / ".git/info/grafts").write_text(head + "\n")
        self.assert_refused_untouched("HEAD is grafted")
        self.repo.commit("Third\n")
        self.mine("ab")
        self.assertEqual(self.repo.git("log", "--format=%s"), "Third\nSecond\n")

    def test_it_refuses_while_an_operation_waits(self):
        self.repo.git("switch", "-c", "side")
        self.repo.commit("Side\n")
        self.repo.git("switch", "main")
        self.repo.commit("Second\n")
        self.repo.commit("Third\n")
        for start in (["merge", "side"], ["rebase", "side"], ["rebase", "--apply", "side"],
                      ["cherry-pick", "side"], ["revert", "HEAD~"], ["bisect", "start"]):
            with self.subTest(start):
                self.repo.git(*start, check=False)
                self.assert_refused_untouched(f"a {start[0]}")
                self.repo.git(start[0], "reset" if start[0] == "bisect" else "--abort")

    def test_a_commit_that_comes_meanwhile_is_not_lost(self):
        for step, cause in ("cat-file commit", "HEAD has moved"), ("update-ref", "but expected"):
            with self.subTest(step):
                inside = self.meanwhile(step, "git commit -q --allow-empty -m Meanwhile")
                self.assert_refused(cause, "git", "--prefix", "ab", **inside)
                self.assertEqual(self.repo.git("reflog", "-1", "--format=%gs"), "commit: Meanwhile\n")

    def test_a_branch_that_is_checked_out_meanwhile_is_left_alone(self):
        inside = self.meanwhile("cat-file commit", "git switch -qc side")
        self.assert_refused("HEAD has moved", "git", "--prefix", "ab", **inside)
        self.assertEqual(self.repo.git("rev-parse", "main", "side").split(), [self.old] * 2)

    def test_a_search_that_ends_without_a_hit_changes_nothing(self):
        before = self.repo.files()
        hopeless = ["git", "--prefix", "0" * 30]
        self.assertEqual(self.json(*hopeless, "--to", 99, code=1, **self.repo.inside)["hits"], [])
        self.assertEqual(self.json(*hopeless, "--timeout", 0.01, code=3, **self.repo.inside)["hits"], [])
        with subprocess.Popen([MINSALT, *hopeless], stderr=subprocess.PIPE, **self.repo.inside) as child:
            child.stderr.readline()  # The warning that the search is hopeless: it has begun.
            child.send_signal(signal.SIGINT)
            self.assertEqual(child.wait(), 130)
        self.assertEqual(self.repo.files(), before)

    def test_bad_input_is_refused_with_its_cause(self):
        for prefix, cause in ("xyz", "not a hex digit"), ("", "empty"), ("a" * 41, "hex digits, not 41"):
            self.assert_refused_untouched(cause, "--prefix", prefix)
        self.repo.commit("x" * (5 << 20))
        self.assert_refused_untouched("limit of 4194304 bytes")
        self.repo.git("switch", "--orphan", "empty")
        self.assert_refused_untouched("no commit yet")
        shutil.rmtree(self.repo.path / ".git")
        self.assert_refused_untouched("not a git repository")
        self.repo.env["PATH"] = str(self.repo.path)
        self.assert_refused_untouched("cannot run git")
