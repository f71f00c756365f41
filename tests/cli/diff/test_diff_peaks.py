"""`tronc diff` shows a peak that fitted before the change, and no longer does."""

import json

import pytest

from fleet import action, job, node, write_services


def write_side(tronc, name, nodes, second_hour):
    """Two jobs of 6 cores, on nodes of 8."""
    jobs = {"j": job("0 4 * * *", {"run": action(cpus=6)}), "k": job(f"0 {second_hour} * * *", {"run": action(cpus=6)})}
    write_services(tronc, **{f"{name}/a": jobs})
    tronc.write({f"{name}.json": json.dumps({"kind": "List", "items": [node(f"n{i}", "default", "8") for i in range(nodes)]})})


CASES = {
    "a node is lost": ((2, 4), (1, 4), True),
    "a job moves into the peak": ((1, 9), (1, 4), True),
    "enough nodes remain": ((3, 4), (2, 4), False),
    "the jobs are hours apart": ((2, 9), (1, 9), False),
    "it did not fit before": ((1, 4), (1, 4), False),
}


@pytest.mark.parametrize("before, after, is_new", CASES.values(), ids=CASES)
def test_a_new_peak_is_shown_and_fails_only_under_strict(tronc, before, after, is_new):
    write_side(tronc, "old", *before)
    write_side(tronc, "new", *after)
    diff = ["diff", "-d", "old", "--state", "old.json", "--to-soa-dir", "new", "--to-state", "new.json", "--fail-on", "regression"]
    result = tronc(*diff, "--format", "json")
    assert [one["rule"] for one in json.loads(result.stdout)["causes"]] == ["over-capacity"] * is_new
    assert (result.returncode, tronc(*diff, "--strict").returncode) == (0, int(is_new))
