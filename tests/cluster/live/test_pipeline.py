"""The example pipeline submits Jobs that really run, and tells each failure from the others."""

import sys

from emitted import REPOSITORY
from live.runs import add_programs, recorded

JOBS = """
report:
  schedule: "0 4 * * 1-5"
  image: registry.example.com/report:1
  mem: 64
  cpus: 0.1
  env: {MODE: quick}
  command: record runs {shortdate} $MODE
"""
MONDAY, TUESDAY, SUNDAY = "2026-03-02", "2026-03-03", "2026-03-01"


def test_the_example_pipeline_submits_overrides_runs_again_and_fails(live):
    add_programs(live)
    live.write(
        {
            ".tronc.ini": f"[defaults]\nsystem-config = system.yaml\nnamespace = {live.namespace}\n",
            "system.yaml": "profile: kubernetes\n",
            "app/tron.yaml": JOBS,
            "submit.py": (REPOSITORY / "examples/pipeline/submit.py").read_text(),
        }
    )

    def submit(words):
        return live.shell(f"{sys.executable} submit.py {words} 2>&1 || echo status $?")

    assert submit(f"app.report.run {MONDAY}").endswith(" created\n")
    assert recorded(live, "runs") == [f"{MONDAY} quick"]
    assert submit(f"app.report.run {MONDAY}").startswith("already submitted")
    assert submit(f"app.report.run {MONDAY} mem=128 env.MODE=full --again two").endswith("-two created\n")
    assert live.outcomes("jobs", 2) == ["Succeeded", "Succeeded"]
    assert live.lines("runs") == [f"{MONDAY} quick", f"{MONDAY} full"]
    limits = [pod["spec"]["containers"][0]["resources"]["limits"]["memory"] for pod in live.items("pods")]
    assert sorted(limits) == ["128Mi", "64Mi"]

    idle = submit(f"app.report.run {SUNDAY}")
    assert idle.startswith("nothing to submit: app.report has no run") and "status" not in idle
    live.write({"lost/tron.yaml": JOBS + "  namespace: no-such-namespace\n"})
    for words, start in [
        (f"app.reprot.run {TUESDAY}", "tronc failed (no-match)"),
        ("app.report.run yesterday", "tronc failed (usage)"),
        (f"app.report.run {TUESDAY} mem=lots", "--with mem:1: error: mem must be a number"),
        (f"lost.report.run {TUESDAY}", "kubectl failed"),
    ]:
        answer = submit(words)
        assert answer.startswith(start) and answer.endswith("status 1\n"), answer
    assert len(live.items("jobs")) == 2
