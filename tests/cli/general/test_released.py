"""Holds the program to what earlier releases offered and stored, as tests/released records it."""

import sys


def test_earlier_releases_keep_working(tronc, repository):
    done = tronc.run([sys.executable, repository / "tests/released/check", tronc.binary], timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
