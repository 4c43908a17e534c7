"""A git repository of the test's own, cut off from the user's settings."""
import os
import subprocess
import tempfile
from pathlib import Path


class Repository:
    def __init__(self, test, object_format="sha1"):
        self.home = Path(test.enterContext(tempfile.TemporaryDirectory()))
        self.path = self.home / "repo"
        self.path.mkdir()
        self.env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        self.env.update(HOME=str(self.home), GIT_CONFIG_NOSYSTEM="1", GIT_CONFIG_GLOBAL=os.devnull,
                        GIT_CEILING_DIRECTORIES=str(self.home), GNUPGHOME=str(self.home), LC_ALL="C")
        for role in "AUTHOR", "COMMITTER":
            self.env.update({f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.org",
                             f"GIT_{role}_DATE": "1700000000 +0100"})
        self.inside = {"cwd": self.path, "env": self.env}
        self.git("init", "-b", "main", f"--object-format={object_format}")

    def run(self, *command, stdin="", check=True):
        done = subprocess.run(command, input=stdin.encode(errors="surrogateescape"),
                              capture_output=True, **self.inside)
        assert done.returncode == 0 or not check, (command, done.stderr)
        return done.stdout.decode(errors="surrogateescape")

    def git(self, *args, **options):
        return self.run("git", *args, **options)

    def commit(self, message="Subject\n", *options):
        """Commits a change to the one file, and returns the id."""
        (self.path / "file").write_bytes(message.encode(errors="surrogateescape"))
        self.git("add", "file")
        self.git("commit", "--allow-empty", "--allow-empty-message", "-F-", *options, stdin=message)
        return self.head()

    def head(self):
        return self.git("rev-parse", "HEAD").strip()

    def files(self):
        """Every file's bytes, git's own too."""
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}

    def visible(self):
        """What `git log` shows of HEAD, but for its id."""
        return [self.git("log", "-1", "--format=fuller").partition("\n")[2],
                self.git("log", "-1", "--format=%T %P %s %(trailers:only)")]
