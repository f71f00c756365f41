"""`tronc schedule`. test_schedule_model.py checks its times on generated trees."""

import json
import re

import pytest

from fleet import action, after, job, node, write_services, write_state

DAY = ["--from", "2026-03-02T00:00:00Z", "--to", "2026-03-03T00:00:00Z"]


def forecast(tronc, *args, window=DAY):
    result = tronc("schedule", "--format", "json", *window, *args)
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout)


def times(found):
    return [(run["id"], run["start"][11:16], run["end"][11:16]) for run in found["runs"]]


def rules(found):
    return [one["rule"] for one in found["diagnostics"]]


def two_jobs(tronc, second="30 4 * * *"):
    write_services(
        tronc,
        shop={"etl": job("0 4 * * *", {"load": action(60, cpus=8)})},
        mail={"daily": job(second, {"send": action(60, cpus=4)})},
    )


def node_pool(name, **limits):
    template = {"metadata": {"labels": {"yelp.com/pool": "default", "kubernetes.io/arch": "amd64"}}}
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": name}, "spec": {"template": template, "limits": limits}}


MADE_BY_KARPENTER = node("k", "default", "16", **{"karpenter.sh/nodepool": "a"})


@pytest.mark.parametrize(
    "objects, limit",
    [
        ([node("a", "default", "8"), node("b", "default", "2500m"), node("c", "other", "9")], 10.5),
        ([node_pool("a", cpu="20"), node_pool("b", cpu=30), MADE_BY_KARPENTER, node("fixed", "default", "8")], 58),
        ([node_pool("a", cpu="20"), node_pool("b", memory="1Ti")], None),
        ([MADE_BY_KARPENTER], None),
    ],
)
def test_the_limit_of_a_pool(tronc, objects, limit):
    two_jobs(tronc)
    found = forecast(tronc, *write_state(tronc, *objects))
    cpu = found["pools"][0]["peaks"]["cpu"]
    assert (cpu["amount"], cpu["at"], cpu["limit"]) == (12, "2026-03-02T04:30:00Z", limit)
    assert cpu["actions"] == [{"id": "shop.etl.load", "amount": 8}, {"id": "mail.daily.send", "amount": 4}]
    assert rules(found) == (["over-capacity"] if limit == 10.5 else [])


def test_the_suggested_start_fits(tronc):
    two_jobs(tronc)
    state = write_state(tronc, node("a", "default", "10"))
    (warning,) = forecast(tronc, *state)["diagnostics"]
    assert [(one["file"], one["line"]) for one in (warning, *warning["related"])] == [("shop/tron-prod.yaml", 2), ("mail/tron-prod.yaml", 2)]
    assert warning["help"] == ["mail.daily would fit if it started at 05:00 UTC"]
    assert tronc("schedule", "--strict", *state).returncode == 1
    two_jobs(tronc, second="0 5 * * *")
    assert tronc("schedule", "--strict", *state).returncode == 0


def test_a_quota_counts_every_pool(tronc):
    write_services(tronc, shop={pool: job("0 4 * * *", {"run": action(5, cpus=3, pool=pool)}) for pool in ("a", "b")})
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q", "namespace": "tron"}, "spec": {"hard": {"requests.cpu": "5", "pods": "9"}}}
    found = forecast(tronc, *write_state(tronc, quota))
    assert {name: (peak["amount"], peak["limit"]) for name, peak in found["quotas"][0]["peaks"].items()} == {"pods": (2, 9), "requests.cpu": (6, 5)}
    assert rules(found) == ["over-capacity"]


def test_spark_counts_its_executors(tronc):
    args = {"spark.executor.instances": 5, "spark.executor.cores": 4, "spark.executor.memory": "28g", "spark.driver.cores": 1, "spark.dynamicAllocation.enabled": "false"}
    spark = action(30, executor="spark", command="spark-submit a.py", spark_args=args, pool="batch", iam_role="arn:aws:iam::123456789012:role/spark")
    write_services(tronc, shop={"etl": job("0 4 * * *", {"run": spark})})
    assert sum(pool["peaks"]["cpu"]["amount"] for pool in forecast(tronc)["pools"]) == 21


@pytest.mark.parametrize(
    "keys, starts, found",
    [
        ({}, ["00:00", "01:30"], ["outlasts-period"]),
        ({"queueing": False}, ["00:00", "02:00"], ["outlasts-period"]),
        ({"allow_overlap": True}, ["23:00", "00:00", "01:00", "02:00"], []),
        ({"enabled": False}, [], []),
    ],
)
def test_a_job_that_outlasts_its_period(tronc, keys, starts, found):
    write_services(tronc, shop={"etl": job("0 * * * *", {"run": action(90)}, **keys)})
    result = forecast(tronc, window=["--from", "2026-03-02", "--to", "03:00"])
    assert ([start for _, start, _ in times(result)], rules(result)) == (starts, found)


def test_an_assumed_duration_is_counted_and_proves_nothing(tronc):
    write_services(tronc, shop={"etl": job("0 4,5 * * *")})
    found = forecast(tronc, "--assume-runtime", "2h")
    assert times(found) == [("shop.etl.run", "04:00", "06:00"), ("shop.etl.run", "06:00", "08:00")]
    assert (found["summary"]["assumed_durations"], rules(found)) == (1, [])


def test_a_selected_job_still_waits_for_other_services(tronc):
    write_services(
        tronc,
        shop={"etl": job("0 4 * * *", {"load": action(150, trigger_downstreams=True)})},
        mail={"daily": job("0 5 * * *", {"send": action(5, triggered_by=after("shop.etl.load") + after("far.a.b"))})},
    )
    found = forecast(tronc, "mail")
    assert (times(found), found["summary"]["assumed_triggers"]) == ([("mail.daily.send", "06:30", "06:35")], 1)


@pytest.mark.parametrize("at, running", [("03:59", []), ("04:00", ["shop.etl.load"]), ("05:00", []), ("2026-03-02T12:30:00Z", ["shop.etl.load"])])
def test_at_is_on_the_jobs_own_clock(tronc, at, running):
    write_services(tronc, shop={"etl": job("0 4 * * *", {"load": action(60)}, time_zone="America/Los_Angeles")})
    assert re.findall(r"^shop\S+", tronc("schedule", "--from", "2026-03-02", "--at", at).stdout, re.M) == running


def test_a_repeated_hour_says_which_one_it_is(tronc):
    write_services(tronc, shop={"etl": job("30 0 * * *", {"load": action(90)}, time_zone="America/New_York")})
    text = tronc("schedule", "--at", "2026-11-01T01:30").stdout
    assert text.startswith("Sun 1 Nov 01:30 (EDT) America/New_York: 1 run")
    assert "Sun 1 Nov 00:30  Sun 1 Nov 01:00 (EST)\n" in text


@pytest.mark.parametrize("form", ["text", "html"])
def test_a_selection_says_whose_load_it_leaves_out(tronc, form):
    two_jobs(tronc)
    assert "Left out the load of 1 action that" in tronc("schedule", "shop", "--format", form, *DAY).stdout
    assert "Left out" not in tronc("schedule", "--format", form, *DAY).stdout
    assert forecast(tronc, "shop")["summary"]["unselected_actions"] == 1


@pytest.mark.parametrize(
    "args, cause",
    [
        (["--at", "4pm"], "--at must be a time"),
        (["--from", "2026-02-30"], "--from must be a time"),
        (["--from", "2026-03-02", "--to", "2026-03-01"], "--to must be after"),
        (["--from", "2026-03-02", "--to", "2028-03-01"], "longer than 366 days"),
        (["--assume-runtime", "10"], "--assume-runtime must be"),
        (["--from", "2026-01-01", "--to", "2026-02-01"], "over 5000000 runs"),
    ],
)
def test_refusals(tronc, args, cause):
    write_services(tronc, shop={"etl": job("* * * * *", {f"a{n}": action() for n in range(120)})})
    result = tronc("schedule", *args)
    assert (result.returncode, result.stdout, cause in result.stderr) == (2, "", True), result.stderr


def test_a_fault_fails_it_as_it_does_validate(tronc):
    write_services(tronc, shop={"etl": job("0 25 * * *")}, mail={"daily": job("0 4 * * *")})
    assert [tronc("schedule", *selector).returncode for selector in ([], ["shop"], ["mail"])] == [1, 1, 0]


def test_text_fits_a_screen(tronc):
    write_services(tronc, shop={f"j{n}": job("0 4 * * *", {"run": action(pool=f"p{n}")}) for n in range(40)})
    lines = tronc("schedule").stdout.splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) <= 80


@pytest.mark.parametrize("form", ["text", "json", "html"])
@pytest.mark.parametrize("selectors", [[], ["shop"]])
def test_a_forecast_fails_and_names_a_file_that_was_not_read(tronc, form, selectors):
    two_jobs(tronc)
    tronc.write({"ads/tron-prod.yaml": "j: ["})
    result = tronc("schedule", "--format", form, *DAY, *selectors)
    assert result.returncode == 1 and "ads/tron-prod.yaml" in result.stdout + (result.stderr if form == "text" else "")
