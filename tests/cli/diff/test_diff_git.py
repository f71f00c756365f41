"""`tronc diff --base REV`: "before" comes from git, and nothing is written."""

import json
import shutil

import pytest
import yaml

IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
SYSTEM = {"cluster": "prod", "docker_registry": "registry.example.com", "volumes": []}
VOLUME = {"containerPath": "/data", "hostPath": "/data", "mode": "RO"}
DEPLOYMENTS = json.dumps(
    {
        "v2": {
            "deployments": {"prod": {"docker_image": "services-ads:paasta-" + "a" * 40, "git_sha": "a" * 40}},
            "controls": {},
        }
    }
)


def job(**keys):
    action = {"command": "x", "deploy_group": "prod", **keys}
    return yaml.safe_dump({"job": {"schedule": "daily", "monitoring": {"team": "ads"}, "actions": {"run": action}}})


def git(tronc, *args):
    result = tronc.run(["git", *IDENTITY, *args])
    assert result.returncode == 0, result.stderr


def commit(tronc):
    git(tronc, "add", "--all")
    git(tronc, "commit", "--message", "Change")


def diff(tronc, *args, soa="soa", system="system", base="HEAD", **options):
    return tronc("diff", f"--base={base}", "--soa-dir", soa, "--system-config", system, *args, **options)


def statuses(tronc, *args, **options):
    result = diff(tronc, "--format", "json", *args, **options)
    assert result.returncode in (0, 1), result.stderr
    found = {action["id"]: action["status"] for action in json.loads(result.stdout)["actions"]}
    assert result.returncode == bool(found)
    return found


def snapshot(tronc):
    files = (path for path in tronc.directory.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture(autouse=True)
def committed(tronc):
    git(tronc, "init")
    tronc.write({f"soa/{service}/tron-prod.yaml": job() for service in ("ads", "web")})
    tronc.write({"system/paasta.json": json.dumps(SYSTEM)})
    commit(tronc)


def test_work_tree_and_index_are_untouched(tronc):
    tronc.write({"soa/ads/tron-prod.yaml": job(cpus=2)})
    git(tronc, "add", "soa")
    # Rewriting a file unchanged leaves an index that git would like to refresh.
    tronc.write({"soa/ads/tron-prod.yaml": job(cpus=3), "soa/web/tron-prod.yaml": job()})
    before = snapshot(tronc)
    assert statuses(tronc) == {"ads.job.run": "changed"}
    assert snapshot(tronc) == before


@pytest.mark.parametrize(
    "cwd, soa, system",
    [
        (".", "soa", "system"),
        ("soa", ".", "../system"),
        ("soa/ads", "..", "../../system/paasta.json"),
        ("..", "{top}/soa/", "{top}/soa/../system"),
    ],
)
def test_tree_in_a_subdirectory(tronc, cwd, soa, system):
    tronc.write({"soa/ads/tron-prod.yaml": job(cpus=2)})
    top = tronc.directory
    found = statuses(tronc, soa=soa.format(top=top), system=system.format(top=top), cwd=top / cwd)
    assert found == {"ads.job.run": "changed"}


def test_tree_that_the_revision_lacks_is_all_new(tronc):
    tronc.write({"other/ads/tron-prod.yaml": job()})
    assert statuses(tronc, soa="other") == {"ads.job.run": "added"}


def test_system_config_comes_from_the_revision(tronc):
    tronc.write({"system/paasta.json": json.dumps(SYSTEM | {"volumes": [VOLUME]})})
    assert statuses(tronc) == {"ads.job.run": "changed", "web.job.run": "changed"}


def test_untracked_system_config_serves_both_sides(tronc):
    tronc.write({"local/paasta.json": json.dumps(SYSTEM | {"volumes": [VOLUME]})})
    assert statuses(tronc, system="local") == {}


def test_untracked_spark_config_serves_both_sides(tronc):
    tronc.write({"spark.yaml": "spark_constants: {}\n"})
    assert statuses(tronc, "--spark-config", "spark.yaml") == {}


@pytest.mark.parametrize("ignored", ["", "deployments.json"])
def test_generated_deployments_make_no_difference(tronc, ignored):
    tronc.write({".gitignore": ignored, "soa/ads/deployments.json": DEPLOYMENTS})
    assert statuses(tronc) == {}


def test_added_and_removed_services(tronc):
    tronc.write({"soa/new/tron-prod.yaml": job()})
    shutil.rmtree(tronc.directory / "soa/web")
    assert statuses(tronc) == {"new.job.run": "added", "web.job.run": "removed"}


def test_symlinked_service_is_followed_within_the_revision(tronc):
    tronc.write({"shared/tron-prod.yaml": job()})
    (tronc.directory / "soa/linked").symlink_to("../shared")
    commit(tronc)
    assert statuses(tronc) == {}
    tronc.write({"shared/tron-prod.yaml": job(cpus=2)})
    assert statuses(tronc) == {"linked.job.run": "changed"}


def test_symlink_loop_in_the_revision_ends(tronc):
    loop = tronc.directory / "soa/loop"
    loop.symlink_to("loop")
    commit(tronc)
    loop.unlink()
    assert statuses(tronc) == {}


@pytest.mark.parametrize("cpus, status", [(2, 0), ("many", 1)])
def test_fail_on_regression(tronc, cpus, status):
    tronc.write({"soa/ads/tron-prod.yaml": job(cpus=cpus)})
    assert diff(tronc, "--fail-on", "regression").returncode == status


@pytest.mark.parametrize("base", ["no-such-branch", "--output=x", "^HEAD", "HEAD:soa"])
def test_bad_revision_is_trouble_and_writes_nothing(tronc, base):
    before = snapshot(tronc)
    result = diff(tronc, base=base)
    assert (result.returncode, result.stdout) == (2, "")
    assert base in result.stderr
    assert snapshot(tronc) == before


def test_no_repository(tronc):
    shutil.rmtree(tronc.directory / ".git")
    result = diff(tronc, env={"GIT_CEILING_DIRECTORIES": str(tronc.directory.parent)})
    assert result.returncode == 2 and "not a git repository" in result.stderr


def test_no_git(tronc):
    result = diff(tronc, env={"PATH": str(tronc.directory / "empty")})
    assert result.returncode == 2 and "cannot run git" in result.stderr


@pytest.fixture
def branched(tronc):
    """`trunk` changed web after the checked-out branch left it and changed ads."""
    git(tronc, "checkout", "-b", "trunk")
    tronc.write({"soa/web/tron-prod.yaml": job(cpus=2)})
    commit(tronc)
    git(tronc, "checkout", "-b", "topic", "HEAD~1")
    tronc.write({"soa/ads/tron-prod.yaml": job(cpus=2)})
    commit(tronc)


@pytest.mark.parametrize("base", ["trunk...", "trunk...HEAD", "trunk...topic"])
def test_three_dots_compare_with_the_merge_base(tronc, branched, base):
    assert statuses(tronc, base="trunk") == {"ads.job.run": "changed", "web.job.run": "changed"}
    assert statuses(tronc, base=base) == {"ads.job.run": "changed"}


@pytest.mark.parametrize("base, cause", [("topic...trunk", "not checked out"), ("nope...", "revision 'nope'")])
def test_bad_range(tronc, branched, base, cause):
    result = diff(tronc, base=base)
    assert result.returncode == 2 and cause in result.stderr and "shallow" not in result.stderr


@pytest.mark.parametrize("base, cause", [("HEAD~1", "unknown git revision"), ("origin/trunk...", "no merge base")])
def test_shallow_clone_is_named(tronc, branched, base, cause):
    git(tronc, "clone", "--depth=1", "--no-single-branch", tronc.directory.as_uri(), "clone")
    result = diff(tronc, base=base, cwd=tronc.directory / "clone")
    assert result.returncode == 2 and cause in result.stderr and "git fetch --unshallow" in result.stderr


@pytest.mark.parametrize("path", ["soa/web/tron-prod.yaml", "soa/web", "soa", "system/paasta.json"])
def test_missing_object_is_trouble(tronc, path):
    tronc.write({"soa/web/tron-prod.yaml": job(cpus=2)})
    commit(tronc)
    name = tronc.run(["git", "rev-parse", f"HEAD:{path}"]).stdout.strip()
    (tronc.directory / ".git/objects" / name[:2] / name[2:]).unlink()
    result = diff(tronc, "--fail-on", "regression")
    assert (result.returncode, result.stdout) == (2, "")


def test_a_change_that_the_index_hides_is_still_a_change(tronc):
    git(tronc, "update-index", "--assume-unchanged", "soa/ads/tron-prod.yaml")
    tronc.write({"soa/ads/tron-prod.yaml": job(mem=100)})
    assert statuses(tronc) == {"ads.job.run": "changed"}
