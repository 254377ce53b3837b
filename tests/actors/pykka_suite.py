"""Run Pykka's own tests with our `Actor` and `Future` as the runtime. Arguments go to pytest.

The tests come with Pykka's source distribution, which pip fetches into a temporary folder.
"""

import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

OUR_RUNTIME = {
    "RUNTIMES = {": "import parlour.actors\n\nRUNTIMES = {",
    "actor_class=ThreadingActor": "actor_class=parlour.actors.Actor",
    "future_class=ThreadingFuture": "future_class=parlour.actors.Future",
    "sleep_func=time.sleep": "sleep_func=parlour.actors.sleep",
}


def fetch_tests(folder):
    """Unpack the tests alone, so that they import the installed Pykka."""
    download = ["download", "--quiet", "--disable-pip-version-check", "--no-deps", "--no-binary", "pykka"]
    wanted = f"pykka=={version('pykka')}"
    if subprocess.run([sys.executable, "-m", "pip", *download, "--dest", folder, wanted]).returncode:
        sys.exit(f"Could not download the source of {wanted}. Check that pip can reach its index.")
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        for member in archive:
            parts = Path(member.name).parts[1:]
            if member.isfile() and parts[0] == "tests" and ".." not in parts:
                path = folder.joinpath(*parts)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(archive.extractfile(member).read())


def use_our_runtime(conftest):
    source = conftest.read_text()
    for theirs, ours in OUR_RUNTIME.items():
        if source.count(theirs) != 1:
            sys.exit(f"Pykka's conftest.py no longer has one {theirs!r}. Update OUR_RUNTIME in {__file__}.")
        source = source.replace(theirs, ours)
    conftest.write_text(source)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        fetch_tests(folder)
        use_our_runtime(folder / "tests" / "conftest.py")
        command = [sys.executable, "-m", "pytest", "-q", "--timeout=60", "tests", *sys.argv[1:]]
        return subprocess.run(command, cwd=folder).returncode


if __name__ == "__main__":
    sys.exit(main())
