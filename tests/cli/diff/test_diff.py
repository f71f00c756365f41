import json
import sys

import pytest
import yaml

JOB = {"schedule": "cron 0 4 * * *", "max_runtime": "1h"}
RUN = {
    "command": "run {shortdate}",
    "env": {"A": "1", "B": "2"},
    "node_selectors": {"zone": ["a", "b"], "ssd": [{"operator": "Exists"}]},
}


def config(job=None, **run):
    return yaml.safe_dump({"job": JOB | (job or {}) | {"actions": {"run": RUN | run}}}, sort_keys=False)


@pytest.fixture
def diff(tronc):
    def run(before, after, *flags):
        tronc.write({"a/ads/tron-prod.yaml": before, "b/ads/tron-prod.yaml": after})
        return tronc("diff", "-d", "a", "--to-soa-dir", "b", *flags)

    return run


def only_action(done):
    (action,) = json.loads(done.stdout)["actions"]
    return action


def test_equal_meaning_is_no_difference(diff):
    selectors = {"ssd": [{"operator": "Exists"}], "zone": [{"operator": "In", "values": ["b", "a"]}]}
    after = config({"schedule": "daily 04:00", "max_runtime": "60m", "enabled": True}, env={"B": "2", "A": "1"}, node_selectors=selectors, retries=0)
    done = diff(config(), after)
    assert (done.returncode, done.stdout) == (0, "No difference in 1 action.\n")


@pytest.mark.parametrize(
    "after, change",
    [
        (config(retries=2), ["retries", 0, 2]),
        (config({"schedule": "daily 05:00"}), ["job.schedule", "cron 0 4 * * *", "daily 05:00"]),
        (config(env={"B": "2"}), ["env.A", "1", None]),
        (config(command="run {shortdate-1}"), ["command", "run {shortdate}", "run {shortdate-1}"]),
    ],
)
def test_one_edit_is_one_change(diff, after, change):
    done = diff(config(), after, "--format", "json")
    assert done.returncode == 1
    assert [list(one.values()) for one in only_action(done)["changes"]] == [change]


@pytest.mark.parametrize(
    "before, after, status, fixed",
    [
        (config(), config(cpus=0), 1, 0),
        (config(), "job: [", 1, 0),
        (config(cpus=0), config(cpus=-1, retries=1), 0, 0),
        (config(cpus=0), config(), 0, 1),
    ],
)
def test_only_a_new_fault_is_a_regression(diff, before, after, status, fixed):
    done = diff(before, after, "--fail-on", "regression", "--format", "json")
    action = only_action(done)
    assert (done.returncode, action["regression"], action["status"]) == (status, bool(status), "changed")
    assert len(action["fixed_faults"]) == fixed


def test_a_fault_that_moves_into_a_template_is_old(diff):
    after = "_base: &base {mem: lots}\n" + config(MERGE=1).replace("MERGE: 1", "<<: *base")
    assert diff(config(mem="lots"), after, "--fail-on", "regression").returncode == 0
    assert diff(config(disk="lots"), after, "--fail-on", "regression").returncode == 1


def test_a_fault_across_files_counts(tronc):
    waits = config(triggered_by=["web.job.run.day.{shortdate}"])
    for side, publishes in (("a", {"day": "{shortdate}"}), ("b", False)):
        tronc.write({f"{side}/ads/tron-prod.yaml": waits, f"{side}/web/tron-prod.yaml": config(trigger_downstreams=publishes)})
    waiter, _ = json.loads(tronc("diff", "-d", "a", "--to-soa-dir", "b", "--format", "json").stdout)["actions"]
    assert [fault["rule"] for fault in waiter["new_faults"]] == ["unpublished-trigger"]


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html"])
def test_new_warnings_show_and_fail_only_when_strict(tronc, form):
    system = {"pool_node_affinities": {"default": {"topology.kubernetes.io/zone": ["a"]}}, "enable_tron_tsc": False}
    tronc.write({"soa/ads/tron-prod.yaml": config(deploy_whitelist=["topology.kubernetes.io/zone", ["a"]]), "system.json": json.dumps(system)})
    flags = ["diff", "-d", "soa", "--system-config", "system.json", "--to-set", "enable_tron_tsc=true", "--fail-on", "regression", "--format", form]
    done = tronc(*flags)
    assert done.returncode == 0 and "zone-alias" in done.stdout
    assert tronc(*flags, "--strict").returncode == 1
    tronc.write({"soa/.tronc.ini": "[defaults]\nstrict = true\n"})
    assert tronc(*flags).returncode == 1


@pytest.mark.parametrize("sides", ["ab", "ba"])
def test_an_unreadable_file_is_not_an_added_or_removed_service(tronc, sides):
    tronc.write({f"{path}/tron-prod.yaml": config() for path in ("a/ads", "a/web", "b/ads")} | {"b/web/README": ""})
    (tronc.directory / "b/web/tron-prod.yaml").symlink_to("gone")
    done = tronc("diff", "-d", sides[0], "--to-soa-dir", sides[1])
    assert (done.returncode, done.stdout) == (2, "") and "b/web/tron-prod.yaml" in done.stderr
    tronc.write({f"{side}/.tronc.ini": "[rules]\nunreadable-file = off\n" for side in sides})
    assert tronc("diff", "-d", sides[0], "--to-soa-dir", sides[1]).returncode == 2


@pytest.mark.parametrize("move, meant", [("bacth=arm64", "batch"), ("batch=arm46", "arm64")])
def test_a_misspelt_pool_gets_a_suggestion(tronc, repository, move, meant):
    assert f'did you mean "{meant}"?' in tronc("diff", "-d", repository / "examples/soa", "--move-pool", move).stderr


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html"])
def test_secrets_are_masked_unless_asked_for(diff, form):
    sides = config(), config(env={"DB_PASSWORD": "hunter2", "API_TOKEN": 31337})
    masked = diff(*sides, "--format", form).stdout
    assert "DB_PASSWORD" in masked and "hunter2" not in masked and "31337" not in masked
    assert "hunter2" in diff(*sides, "--format", form, "--show-secrets").stdout


def test_a_row_that_repeats_another_is_only_in_json(diff):
    sides = config(), config(cpus=3, pool="other")
    for form in ("text", "markdown", "html"):
        text = diff(*sides, "--format", form, "--verbose").stdout
        assert "resources.cpu" in text and "nodeSelector.yelp.com/pool" in text
        assert "PAASTA_RESOURCE_CPUS" not in text and "labels." not in text
    changes = only_action(diff(*sides, "--format", "json"))["changes"]
    assert {one["path"] for one in changes if one.get("repeats")} == {"env.PAASTA_RESOURCE_CPUS", "labels.paasta.yelp.com/pool"}


def test_markdown_keeps_text_as_text_and_fits_a_comment(diff):
    text = diff(config(), config(env=RUN["env"] | {"C": "`|<b>@all\n# x"}), "--format", "markdown").stdout
    assert '| `` "`\\|<b>@all\\n# x" `` |' in text
    large = config(env={f"V{i}": "x" * 100 for i in range(2000)})
    text = diff(config(), large, "--format", "markdown", "--verbose").stdout
    assert 60_000 < len(text) <= 65_536 and "does not fit" in text


def test_losing_nodes_is_a_regression(tronc, repository):
    path = repository / "examples/nodes.yaml"
    rest = [node for node in yaml.safe_load(path.read_text())["items"] if node["metadata"]["labels"]["yelp.com/pool"] != "gpu" or "g5.xlarge" in str(node)]
    flags = ["-d", repository / "examples/soa", "--state", path, "--to-state", "-", "--format", "json"]
    action = only_action(tronc("diff", *flags, stdin=json.dumps({"kind": "List", "items": rest})))
    assert (action["id"], action["regression"]) == ("recommender.train_ranker.train", True)


def test_another_cluster(tronc):
    tronc.write({"ads/tron-a.yaml": config(), "ads/tron-b.yaml": config(), "web/tron-b.yaml": config()})
    summary = json.loads(tronc("diff", "-c", "a", "--to-cluster", "b", "--format", "json").stdout)["summary"]
    assert summary == {"added": 1, "removed": 0, "changed": 1, "unchanged": 0, "regressions": 0}


@pytest.mark.parametrize("flags", [["--to-soa-dir", "gone"], ["--to-set", "volumes=7"], ["--move-pool", "defalt=x"], ["--to-cluster", "gone"]])
def test_a_side_that_cannot_be_read_is_trouble(tronc, flags):
    tronc.write({"ads/tron-a.yaml": config()})
    done = tronc("diff", *flags)
    assert (done.returncode, done.stdout) == (2, "") and "error" in done.stderr


def test_a_fleet_fits_on_two_screens(tronc, repository):
    tronc.run([sys.executable, repository / "tools/make-fleet", ".", "--services", "100"])
    text = tronc("diff", "-d", "soa", "--system-config", "system-before", "--to-system-config", "system").stdout
    assert "1000 changed" in text and len(text.splitlines()) <= 48
