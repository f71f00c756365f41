"""Old names of time zones work without their files, and names that are no zone are refused."""

import json
import re
import shutil
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from emitted import REPOSITORY, emit, findings, job, workloads, write_jobs

DATABASE = Path("/usr/share/zoneinfo")
OLD_NAMES = dict(re.findall(r'\{"(.*)", "(.*)"\}', (REPOSITORY / "schema/tron/old_zone_names.cc").read_text()))


@pytest.fixture(scope="module")
def databases(tmp_path_factory):
    """Copies of the system's database with and without the old names, whichever it has itself."""
    lean, full = (tmp_path_factory.mktemp(name) for name in ("lean", "full"))
    for path in DATABASE.rglob("*"):
        name = str(path.relative_to(DATABASE))
        if name[0].isupper() and path.is_file() and name not in OLD_NAMES:
            (lean / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, lean / name)
    shutil.copytree(lean, full, dirs_exist_ok=True)
    for old, current in OLD_NAMES.items():
        (full / old).parent.mkdir(exist_ok=True)
        shutil.copy(lean / current, full / old)
    # Files whose names are no IANA zone.
    for name in ("Local", "UTC0", "Etc/-Dash", "Etc/Fifteen_Letters", "localtime", "posixrules"):
        shutil.copy(lean / "UTC", full / name)
    return {"lean": lean, "full": full}


@pytest.fixture(autouse=True)
def without_old_files(tronc, databases):
    tronc.environment["TZDIR"] = str(databases["lean"])


def clock(name):
    return [ZoneInfo(name).utcoffset(datetime(year, month, 1)) for year in range(2000, 2030) for month in (1, 4, 7, 11)]


def test_every_name_of_the_tz_database_is_known(tronc):
    """tzdata.zi lists the old names even where their files are missing."""
    source = (DATABASE / "tzdata.zi").read_text()
    links = {name: target for target, name in re.findall(r"^L (\S+) (\S+)$", source, re.M)}
    names = [*re.findall(r"^Z (\S+)", source, re.M), *links]
    assert "US/Pacific" in names and set(OLD_NAMES) <= set(names)
    # Builds of the database differ on which of two zones with one clock is the link, so clocks are compared.
    assert [old for old, new in OLD_NAMES.items() if old in links and clock(links[old]) != clock(new)] == []
    write_jobs(tronc, {f"j{i}": job(time_zone=name) for i, name in enumerate(names)})
    assert [one["message"] for one in findings(tronc, "pod") if one["severity"] == "error"] == []


@pytest.mark.parametrize("target", ["pod", "cronjob", "argo"])
def test_an_old_name_compiles_as_its_current_one(tronc, databases, target):
    def compiled(names):
        write_jobs(tronc, {f"j{i}": job({"command": "{ymdhm}"}, time_zone=name) for i, name in enumerate(names)})
        run = ["--run-time", "2026-07-01T00:00:00Z"] if target == "pod" else []
        return [one["spec"] for one in workloads(emit(tronc, target, *run))]

    expected = compiled(OLD_NAMES.values())
    assert compiled(OLD_NAMES) == compiled(map(str.lower, OLD_NAMES)) == expected
    tronc.environment["TZDIR"] = str(databases["full"])
    assert compiled(OLD_NAMES) == expected


def test_the_masters_old_name_reaches_the_cronjob_and_its_script(tronc):
    write_jobs(tronc, {"report": job({"command": "{day}"})})
    master = (REPOSITORY / "examples/soa/tron/prod/MASTER.yaml").read_text()
    tronc.write({"soa/tron/prod/MASTER.yaml": master.replace("America/Los_Angeles", "US/Eastern")})
    (cronjob,) = emit(tronc, "cronjob")
    assert cronjob["spec"]["timeZone"] == "America/New_York"
    assert "zoneinfo}/America/New_York" in str(cronjob) and "US/" not in str(cronjob)


def test_a_tronfig_keeps_the_old_name(tronc):
    write_jobs(tronc, {"report": job(time_zone="US/Pacific")})
    assert "time_zone: US/Pacific\n" in tronc("compile", "-d", "soa", "--emit", "tronfig").stdout


def test_taking_the_current_name_is_no_difference(tronc):
    write_jobs(tronc, {"report": job(time_zone="US/Pacific")})
    shutil.copytree(tronc.directory / "soa", tronc.directory / "old")
    write_jobs(tronc, {"report": job(time_zone="America/Los_Angeles")})
    assert tronc("diff", "-d", "old", "--to-soa-dir", "soa").returncode == 0


def test_a_misspelt_old_name_is_corrected(tronc):
    write_jobs(tronc, {"report": job(time_zone="US/Pacfic")})
    assert ['did you mean "US/Pacific"?'] in [one["help"] for one in findings(tronc, "pod")]


@pytest.mark.parametrize("database", ["lean", "full"])
@pytest.mark.parametrize(
    "name",
    ["UTC0", "utc0", "Local", "local", "localtime", "posixrules", "", "US", "UTC/", "Etc//UTC", "Etc/../UTC"]
    + [str(DATABASE / "UTC"), "file:UTC", "Fixed/UTC+01:00:00", "PST", "Etc/-Dash", "Etc/Fifteen_Letters"],
)
def test_what_is_no_zone_is_refused(tronc, databases, database, name):
    write_jobs(tronc, {"report": job()})
    (cronjob,) = emit(tronc, "cronjob")
    cronjob["spec"]["timeZone"] = name
    tronc.environment["TZDIR"] = str(databases[database])
    checked = json.loads(tronc("check", "-", "--format", "json", stdin=json.dumps(cronjob)).stdout)
    assert not checked["objects"][0]["valid"]

    write_jobs(tronc, {"report": job(time_zone=name)})
    assert [one["rule"] for one in findings(tronc, "cronjob") if one["severity"] == "error"] == ["unknown-time-zone"]


@pytest.mark.parametrize(
    "elsewhere, keys, zone",
    [("Asia/Tokyo", {}, None), ("Asia/Tokyo", {"time_zone": "Europe/Paris"}, "Europe/Paris"), ("UTC", {}, "UTC")],
)
def test_a_cluster_with_no_master_does_not_guess_its_zone(tronc, elsewhere, keys, zone):
    write_jobs(tronc, {"report": job(**keys)})
    tronc.write({"soa/tron/other/MASTER.yaml": f"nodes: [paasta]\ntime_zone: {elsewhere}\n"})
    result = tronc("compile", "-d", "soa", "--emit", "cronjob")
    assert result.returncode == (zone is None)
    assert f"timeZone: {zone}" in result.stdout if zone else "error[unknown-time-zone]" in result.stderr
