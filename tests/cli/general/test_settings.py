"""`.tronc.ini`, however it is written and wherever it lies."""

import json

import pytest

TREE = {"soa/ads/tron-prod.yaml": "job:\n  schedule: daily 04:00\n  actions:\n    run: {command: x}\n"}


def pod(tronc, tree="soa"):
    result = tronc("compile", "-d", tree, "--image", "i:1", "-o", "json")
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["items"][0]["spec"]


@pytest.mark.parametrize(
    "text",
    [
        "[set]\renable_tron_tsc = true\r",
        "[set]\r\nenable_tron_tsc = true\r\n",
        "[set]; why\nenable_tron_tsc = true ; why\n",
        '[set] # why\nenable_tron_tsc = true\t# "why\n',
        "[defaults]\n[set]\nenable_tron_tsc = true\n[rules]\n# None.\n",
    ],
)
def test_spellings(tronc, text):
    tronc.write(TREE | {"soa/.tronc.ini": text})
    assert "topologySpreadConstraints" in pod(tronc)


def test_a_json_string_holds_no_comment(tronc):
    volume = {"hostPath": '/a" #b', "containerPath": "/a ;b", "mode": "RO"}
    tronc.write(TREE | {"soa/.tronc.ini": f"[set]\nvolumes = {json.dumps([volume])} # why\n"})
    assert pod(tronc)["volumes"][0]["hostPath"]["path"] == volume["hostPath"]


def test_a_setting_on_the_line_of_its_section_is_reported(tronc):
    tronc.write(TREE | {"soa/.tronc.ini": "#\r[set] enable_tron_tsc = true\r"})
    result = tronc("validate", "-d", "soa")
    assert result.returncode == 1 and ".tronc.ini:2:1" in result.stdout


@pytest.mark.parametrize("link, target, tree", [("live/soa", "../real/soa", "live/soa"), ("soa/.tronc.ini", "../real/soa/.tronc.ini", "soa")])
def test_paths_start_at_the_real_file(tronc, tmp_path, link, target, tree):
    tronc.write(TREE | {f"real/{name}": text for name, text in TREE.items()})
    tronc.write({"real/soa/.tronc.ini": "[defaults]\nsystem-config = ../system.json\n"})
    tronc.write({f"{folder}/system.json": json.dumps({"enable_tron_tsc": folder == "real"}) for folder in ("real", "live", ".")})
    (tmp_path / link).symlink_to(target)
    assert "topologySpreadConstraints" in pod(tronc, tree)


def test_a_quoted_path_may_have_spaces(tronc):
    empty = '{"kind": "List", "items": []}'
    tronc.write(TREE | {"soa/my system.json": '{"enable_tron_tsc": true}', "soa/my nodes.json": empty, "soa/more.json": empty})
    tronc.write({"soa/.tronc.ini": '[defaults]\nsystem-config = "my system.json"\n'})
    assert "topologySpreadConstraints" in pod(tronc)
    tronc.write({"soa/.tronc.ini": '[defaults]\nnodes = more.json "my nodes.json" "no such.json"\n'})
    result = tronc("validate", "-d", "soa")
    missing = [line for line in (result.stdout + result.stderr).splitlines() if "does not exist" in line]
    assert len(missing) == 1 and "soa/no such.json" in missing[0]


def test_a_cluster_that_the_settings_leave_out_is_named(tronc):
    tronc.write(TREE | {"soa/ads/tron-eu.yaml": "[", "soa/.tronc.ini": "[defaults]\ncluster = prod\n"})
    result = tronc("validate", "-d", "soa")
    assert result.returncode == 0 and "tron-eu.yaml" in result.stdout
