"""What SARIF and GitHub ask of a report."""

import json

JOB = "job:\n  schedule: daily 04:00\n  actions:\n    run: {command: x, %s}\n"


def sarif(tronc, *args):
    (run,) = json.loads(tronc("validate", "--format", "sarif", *args).stdout)["runs"]
    return run


def test_braces_are_doubled(tronc):
    tronc.write({"ads/tron-prod.yaml": JOB % '"{0}": 1'})
    run = sarif(tronc)
    assert '"{{0}}"' in run["results"][0]["message"]["text"]
    assert "invocations" not in run


def test_a_flag_is_no_file(tronc):
    tronc.write({"ads/tron-prod.yaml": JOB % "cpus: 1"})
    run = sarif(tronc, "--set", "enable_tron_tsc=3")
    (notice,) = run["invocations"][0]["toolExecutionNotifications"]
    assert (run["results"], notice["level"], notice["descriptor"]) == ([], "error", {"id": "wrong-type"})
    assert notice["message"]["text"].startswith("--set enable_tron_tsc: ")
    annotation = tronc("validate", "--format", "github", "--set", "enable_tron_tsc=3").stdout
    assert annotation.startswith("::error title=wrong-type::--set enable_tron_tsc: ")


def test_errors_come_first_when_not_all_results_fit(tronc):
    repeats = ", ".join(["cpus: 1"] + [f"env: {{K{n}: a, K{n}: a}}" for n in range(13)])
    tronc.write({f"a{n}/tron-prod.yaml": JOB % repeats for n in range(1010)} | {"z/tron-prod.yaml": JOB % "cpus: 0"})
    total = len(json.loads(tronc("validate", "--format", "json").stdout)["diagnostics"])
    run = sarif(tronc)
    assert len(run["results"]) == 25_000 < total
    assert run["results"][0]["level"] == "error"
    (notice,) = run["invocations"][0]["toolExecutionNotifications"]
    assert f"Left out {total - 25_000} results" in notice["message"]["text"]


def test_what_github_does_not_annotate_names_its_own_line(tronc):
    tronc.write({f"s{n:02}/tron-prod.yaml": JOB % "cpus: 0" for n in range(12)})
    messages = [line.split("::")[2] for line in tronc("validate", "--format", "github").stdout.splitlines()]
    assert [one.partition(".yaml:4:")[0] for one in messages if ".yaml:4:" in one] == ["s10/tron-prod", "s11/tron-prod"]
