"""A pass means that tronc looked: no fault hides another, and what was skipped is said."""

import json

import pytest

POOLS = {"default": {"instance_types": ["m6i.xlarge"]}, "other": {"instance_types": ["m6i.xlarge"]}}


def job(keys=""):
    return f"j:\n  schedule: daily\n  actions:\n    run:\n      command: x\n      {keys}\n"


def system(pools=None, **keys):
    return json.dumps({"enable_tron_tsc": False, "volumes": [], "node_pools": pools or POOLS, **keys})


def validate(tronc, *args):
    report = json.loads(tronc("validate", "--format", "json", *args).stdout)
    return sorted(one["rule"] for one in report["diagnostics"]), report["summary"]


@pytest.fixture(autouse=True)
def tree(tronc):
    tronc.write({".tronc.ini": "[defaults]\nsystem-config = system\n", "system/a.json": system()})


@pytest.mark.parametrize("other", ["colour: red  # tronc: ignore[unknown-key]", "retries: x  # tronc: ignore[wrong-type]",
                                   "service_account_name: A_  # tronc: ignore[kubernetes-api]"])
def test_an_ignored_fault_does_not_hide_the_verdict(tronc, other):
    tronc.write({"a/tron-prod.yaml": job(f"cpus: 99\n      {other}")})
    assert validate(tronc)[0] == ["unschedulable"]


def test_ignoring_a_misspelt_key_shows_what_it_left_missing(tronc):
    tronc.write({"a/tron-prod.yaml": job().replace("command: x", "comand: x")})
    assert validate(tronc)[0] == ["unknown-key"]
    tronc.write({"a/tron-prod.yaml": job().replace("command: x", "comand: x  # tronc: ignore[unknown-key]")})
    assert validate(tronc)[0] == ["missing-key"]


@pytest.mark.parametrize("pool", [{"taints": ["a=b:Never"]}, {"arch": "sparc"}, "text", {"arch": "arm64", "instance_types": ["m6i.large"]}])
def test_a_faulty_pool_leaves_only_its_own_actions_unknown(tronc, pool):
    tronc.write({"system/a.json": system(POOLS | {"other": pool}), "a/tron-prod.yaml": job("cpus: 99"),
                 "b/tron-prod.yaml": job("cpus: 99\n      pool: other"), "c/tron-prod.yaml": job()})
    rules, summary = validate(tronc)
    assert rules.count("unschedulable") == 1 and len(rules) == 2
    assert [summary[verdict] for verdict in ("possible", "unknown", "impossible")] == [1, 1, 1]
    assert "unschedulable" in [one["check"] for one in summary["skipped"]]


def test_the_summary_says_what_was_left_undecided(tronc):
    tronc.write({"a/tron-prod.yaml": job("pool: elsewhere"), "a/monitoring.yaml": "team: a"})
    assert tronc("validate").stdout == (
        "Checked 1 action in 1 file: no faults. Placement is unknown for 1 action. Images were not checked: no deployments.json.\n")
    assert validate(tronc)[1] == {"actions": 1, "files": 1, "possible": 0, "unknown": 1, "impossible": 0,
                                  "skipped": [{"check": "no-image", "why": "no deployments.json"}]}


@pytest.mark.parametrize("name, why", [("tron/prod/ads.yaml", "Tron's own format"), ("a/notes.txt", "no job depends on it")])
def test_a_file_that_nothing_reads_is_never_without_faults(tronc, name, why):
    tronc.write({"a/tron-prod.yaml": job(), name: "jobs: {}"})
    result = tronc("validate", name)
    assert result.returncode == 0 and "no faults" not in result.stdout
    assert name in result.stdout and why in result.stdout


@pytest.mark.parametrize("name", ["tron/prod/MASTER.yml", "tron/prod/master.yaml", "a/service.yml", "a/monitoring.yml"])
def test_a_misnamed_shared_file_is_reported(tronc, name):
    tronc.write({"a/tron-prod.yaml": job(), name: "{}"})
    assert validate(tronc)[0] == validate(tronc, name)[0] == ["misnamed-file"]


def test_a_file_selects_every_service_that_reads_it(tronc):
    tronc.write({"system/a.json": system(clusters=["prod"], vault_cluster_map={"prod": "prod"}),
                 "a/tron-prod.yaml": job("env: {A: SECRET(gone)}"),
                 "b/tron-prod.yaml": job("service: lender\n      deploy_group: old"),
                 "c/tron-prod.yaml": job("triggered_by: [d.j.run.shortdate.x]"),
                 "d/tron-prod.yaml": job(), "lender/deploy.yaml": "pipeline: [{step: new}]"})
    assert validate(tronc, "a/secrets/gone.json")[0] == ["missing-secret"]
    assert validate(tronc, "lender/deploy.yaml")[0] == ["deploy-group"]
    assert validate(tronc, "d/tron-prod.yaml")[0] == ["unpublished-trigger"]
    assert validate(tronc, "system/a.json") == validate(tronc, "system/deleted.json") == validate(tronc)
    assert tronc("validate", "a/typo.yaml").returncode == 2
