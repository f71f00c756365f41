"""Help, suggestions, and what only a terminal gets."""

import os
import pty
import re
import subprocess

import pytest

JOB = "job: {schedule: daily, actions: {run: {command: x, cpus: 0}}}\n"


def subcommands(tronc, path):
    listed = tronc(*path, "--help").stdout.partition("\nExample")[0]
    for name in re.findall(r"^  ([a-z]+)  ", listed, re.M):
        yield [*path, name]
        yield from subcommands(tronc, [*path, name])


def test_every_command_has_an_example_of_itself(tronc):
    paths = list(subcommands(tronc, []))
    assert ["pools", "audit"] in paths
    for path in paths:
        assert f"tronc {' '.join(path)}" in tronc(*path, "--help").stdout.partition("Example:")[2]


@pytest.mark.parametrize(
    "typed, meant",
    [
        ("valdate", "validate"),
        ("pools rendr", "render"),
        ("compile --anotate", "--annotate"),
        ("compile --emit cronjb", "cronjob"),
        ("rules unknwn-key", "unknown-key"),
    ],
)
def test_a_slip_gets_a_suggestion(tronc, typed, meant):
    done = tronc(*typed.split())
    assert (done.returncode, done.stdout) == (2, "") and f'did you mean "{meant}"?' in done.stderr


def on_terminal(tronc, *args, env=None):
    """Runs with both streams on a terminal. Standard input stays a pipe."""
    ours, theirs = pty.openpty()
    command = [tronc.binary, *args]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=theirs, stderr=theirs, cwd=tronc.directory, env=tronc.environment | (env or {}))
    os.close(theirs)
    return process, ours


def read_screen(process, terminal):
    screen = b""
    with open(terminal, "rb", buffering=0) as stream:
        try:
            while piece := stream.read(4096):
                screen += piece
        except OSError:  # How Linux says that the other end has closed.
            pass
    process.wait()
    return screen.decode()


def test_colour_needs_a_terminal_and_no_no_color(tronc):
    tronc.write({"ads/tron-prod.yaml": JOB})
    assert "\x1b[" in read_screen(*on_terminal(tronc, "validate"))
    assert "\x1b[" not in read_screen(*on_terminal(tronc, "validate", env={"NO_COLOR": "1"}))
    assert "\x1b[" not in tronc("validate").stdout


def test_a_slow_run_shows_progress(tronc):
    tronc.write({f"s{i}/tron-prod.yaml": JOB for i in range(3)})
    process, terminal = on_terminal(tronc, "validate", "--state", "-", "-j", "1")
    # More than a pipe holds, so tronc has started by the time this returns. Then it waits for the rest.
    process.stdin.write(b"#" * 200_000 + b"\n")
    process.stdin.flush()
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(timeout=0.6)
    process.stdin.write(b"{kind: List, items: []}")
    process.stdin.close()
    assert "1 of 3 files" in read_screen(process, terminal)
