import random

from program import ProgramTest
from random_text import random_text
from repository import Repository


def sign_with_ssh(repo):
    key = repo.home / "key"
    repo.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    (repo.home / "signers").write_text("test@example.org " + key.with_suffix(".pub").read_text())
    repo.git("config", "gpg.format", "ssh")
    repo.git("config", "gpg.ssh.allowedSignersFile", repo.home / "signers")
    repo.git("config", "user.signingKey", key)


class GitTest(ProgramTest):
    def sign_with_gpg(self, repo):
        self.addCleanup(repo.run, "gpgconf", "--homedir", repo.home, "--kill", "gpg-agent")
        repo.run("gpg", "--batch", "--passphrase", "", "--quick-generate-key", "Test <test@example.org>", "ed25519")

    def check_history(self, repo, seed, signed):
        rng = random.Random(seed)
        sign = ["-S"] if signed else []
        messages = ["", "No line end", "Blank lines \t\n\n\n", "Latin-1 \udce9\n", "x\n\ngpgsig y\n", "x\r\n",
                    *(random_text(rng, 400).replace("\0", "\n") for _ in range(3))]
        for message in messages:
            repo.commit(message, "--cleanup=verbatim", *sign)
            self.check_head(repo, rng, signed)
        repo.git("switch", "-c", "side", "HEAD~3")
        repo.commit("Side\n")
        repo.git("tag", *(["-s"] if signed else []), "-m", "Tag", "tag")
        repo.git("switch", "main")
        repo.git("merge", *sign, "-s", "ours", "-m", "Merge", "tag")
        self.check_head(repo, rng, signed)
        repo.git("fsck", "--strict")

    def check_head(self, repo, rng, signed):
        visible = repo.visible()
        for _ in range(2):
            prefix = rng.randbytes(3).hex()[:rng.randint(1, 4)]
            hit, = self.json("git", "--prefix", prefix, "--from", rng.getrandbits(63), **repo.inside)["hits"]
            self.assertEqual(repo.head(), hit["digest"])
            self.assertRegex(repo.head(), f"^{prefix}")
            self.assertEqual(repo.visible(), visible)
            if signed:
                repo.git("verify-commit", "HEAD")

    def test_git_accepts_our_commits_and_their_signatures(self):
        for object_format in "sha1", "sha256":
            for seed, signer in enumerate([None, sign_with_ssh, self.sign_with_gpg]):
                with self.subTest(object_format=object_format, signer=signer):
                    repo = Repository(self, object_format)
                    if signer:
                        signer(repo)
                    self.check_history(repo, seed, signed=bool(signer))
