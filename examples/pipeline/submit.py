#!/usr/bin/env python3
"""Submit an action's runs of one day as Jobs. Run it in the tree, with tronc and kubectl on PATH."""
import argparse
import json
import subprocess
import sys

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("action", help="service.job.action")
parser.add_argument("day", help="such as 2026-03-01")
parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as mem=9000")
parser.add_argument("--again", metavar="SUFFIX", help="run a day that has run, under a new name")
args = parser.parse_args()

command = ["tronc", "compile", "--format", "json", "--emit", "job", "--runs", args.day]
command += [f"--with={override}" for override in args.overrides]
command += [f"--run-suffix={args.again}"] if args.again else []
compiled = subprocess.run([*command, "--", args.action], capture_output=True, text=True)

messages = json.loads(compiled.stderr)
for fault in messages["diagnostics"]:
    print("{file}:{line}: {severity}: {message} [{rule}]".format(**fault), file=sys.stderr)
for note in messages["notes"]:
    print(f"note: {note}", file=sys.stderr)
match messages.get("failure"):
    case {"kind": "no-run", "message": why}:
        print(f"nothing to submit: {why}")
        sys.exit(0)
    case {"kind": kind, "message": why}:
        sys.exit(f"tronc failed ({kind}): {why}")
if compiled.returncode != 0:
    sys.exit("nothing was submitted: the action would not run as written")

# A day's Job always has the same name, so a pipeline that is restarted cannot run it twice.
created = subprocess.run(["kubectl", "create", "-f", "-"], input=compiled.stdout, capture_output=True, text=True)
print(created.stdout, end="")
if created.returncode != 0:
    if not all("(AlreadyExists)" in line for line in created.stderr.strip().split("\n")):
        sys.exit(f"kubectl failed: {created.stderr}")
    print("already submitted; to run it again, pass --again SUFFIX")
