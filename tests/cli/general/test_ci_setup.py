"""The manual's pre-commit config and editor line work as they are written."""

import re
import shutil

from workflows import REPOSITORY, manual_block

GIT = "git -c user.name=ci -c user.email=ci@example.com"


def test_pre_commit_stops_a_bad_commit(tronc):
    def shell(command):
        return tronc.shell(f"exec 2>&1; cd jobs && {command}")

    tronc.write({"hooks/.pre-commit-hooks.yaml": (REPOSITORY / ".pre-commit-hooks.yaml").read_text()})
    hooks = tronc.shell(f"cd hooks && git init -q && git add . && {GIT} commit -qm hooks && git rev-parse HEAD")
    config = manual_block("yaml", "repos:").replace("COMMIT", f'"{hooks.stdout.strip()}"')
    tronc.write({"jobs/.pre-commit-config.yaml": re.sub(r"https://\S+", str(tronc.directory / "hooks"), config)})
    for name in ("soa", "system"):
        shutil.copytree(REPOSITORY / "examples" / name, tronc.directory / "jobs/configs" / name)

    good = shell(f"git init -q && pre-commit install && git add . && {GIT} commit -qm good")
    assert good.returncode == 0 and re.search(r"tronc validate\.+Passed", good.stdout), good.stdout

    bad = shell(f"sed -i 's/mem: 131072/mem: 128Gi/' configs/soa/*/tron-prod.yaml && {GIT} commit -qam bad")
    assert bad.returncode == 1 and "configs/soa/recommender/tron-prod.yaml:11:12" in bad.stdout, bad.stdout

    deleted = shell(f"git reset -q --hard && git rm -q configs/soa/warehouse/secrets/* && {GIT} commit -qm deleted")
    assert deleted.returncode == 1 and "missing-secret" in deleted.stdout, deleted.stdout


def test_the_editor_line_resolves_from_a_service(tronc):
    tree = tronc.directory / "soa"
    shutil.copytree(REPOSITORY / "examples/soa", tree)
    shutil.copytree(REPOSITORY / "examples/system", tronc.directory / "system")
    assert tronc.shell(manual_block("sh", "tronc schema"), cwd=tree).returncode == 0
    # The language server starts a relative path from the folder of the file that has the line.
    path = re.fullmatch(r"# yaml-language-server: \$schema=(.*)\n", manual_block("yaml", "$schema"))[1]
    assert (tree / "billing" / path).read_text() == tronc("schema", "tron").stdout
    assert tronc("validate", cwd=tree).returncode == 0
