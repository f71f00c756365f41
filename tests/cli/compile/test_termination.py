"""TERM to the first process of a Job's or CronJob's pod reaches the program, whose status is kept."""

import contextlib
import os
import signal
import subprocess
import sys

import pytest

from emitted import emit, job, pods_by_action, process_of, write_jobs

# It takes a moment to save, so that a shell which does not wait for it ends first.
PROGRAM = """
import os, signal, sys, time
def save(*_):
    time.sleep(0.1)
    open("saved", "w").close()
    sys.exit(int(sys.argv[1]))
signal.signal(signal.SIGTERM, save)
print(os.getpid(), flush=True)
for _ in range(600):  # Python handles a signal that comes just before a sleep only after it.
    time.sleep(0.05)
"""
TRAIN = f"{sys.executable} -S train.py"
TARGETS = {"job": ["job"], "backfill": ["job", "--runs", "2026-03-02..2026-03-03"], "cronjob": ["cronjob"]}


def process(tronc, target, command):
    write_jobs(tronc, {"report": job({"command": command})})
    (pod,) = pods_by_action(emit(tronc, *target)).values()
    words, variables = process_of(pod, TRONC_JOB="report-29542320", JOB_COMPLETION_INDEX="1")
    return words, variables | {"PATH": os.defpath}


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
@pytest.mark.parametrize(
    "command, status",
    [
        ("TRAIN 0", 0),
        ("TRAIN 7 {shortdate}", 7),
        ("TRAIN 0 && touch next", 143),
        ("TRAIN 7 && touch next", 7),
        ("TRAIN 7 || touch next", 7),
        ("cd . && TRAIN 7", 7),
    ],
)
def test_term_reaches_the_program_and_nothing_follows(tronc, target, command, status):
    tronc.write({"train.py": PROGRAM})
    words, variables = process(tronc, target, command.replace("TRAIN", TRAIN))
    options = {"cwd": tronc.directory, "env": variables, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen(words, **options) as first:
        program = os.pidfd_open(int(first.stdout.readline()))
        try:
            first.terminate()
            assert first.wait(timeout=20) == status
            assert (tronc.directory / "saved").exists()
        finally:
            with contextlib.suppress(ProcessLookupError):
                signal.pidfd_send_signal(program, signal.SIGKILL)
            os.close(program)
        first.stdout.read()  # Until the last of the pod's processes has ended.
    assert not (tronc.directory / "next").exists()


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
@pytest.mark.parametrize("command, status, output", [("echo a && echo b", 0, "a\nb\n"), ("echo a; exit 42", 42, "a\n")])
def test_without_term_the_command_runs_to_its_end(tronc, target, command, status, output):
    words, variables = process(tronc, target, command)
    result = tronc.run(words, env=variables)
    assert (result.returncode, result.stdout, result.stderr) == (status, output, "")


@pytest.mark.parametrize("target", ["job", "cronjob"])
def test_a_patched_command_is_left_alone(tronc, target):
    patch = {"spec": {"containers": [{"name": "main", "command": ["train"], "args": ["--fast"]}]}}
    write_jobs(tronc, {"report": job({"pod": patch})})
    (pod,) = pods_by_action(emit(tronc, target)).values()
    assert process_of(pod)[0] == ["train", "--fast"]
