"""The fields and Pod Security rules that depend on the cluster's version."""

import json

import pytest

from manifests import check, node, pod, rules, thing

LOCKED = {"securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}}
OWN_USERS = pod(LOCKED, hostUsers=False, securityContext={"runAsUser": 0, "seccompProfile": {"type": "RuntimeDefault"}})
SYSCTL = pod(securityContext={"sysctls": [{"name": "net.ipv4.tcp_notsent_lowat", "value": "1"}]})
GROUPED = pod(schedulingGroup={"podGroupName": "g"})


def configured(tronc, version):
    tronc.write({"system.yaml": f"profile: kubernetes\nkubernetes_version: '{version}'\n"})
    return ["--system-config", "system.yaml"]


def severities(report):
    return [one["severity"] for one in report["diagnostics"]]


@pytest.mark.parametrize("manifest, minor", [(GROUPED, 36), (pod(volumes=[{"name": "v", "emptyDir": {"mode": 511}}]), 37)])
def test_a_later_field_is_named_with_its_version(tronc, manifest, minor):
    assert rules(check(tronc, manifest, flags=configured(tronc, f"1.{minor}"))) == []
    for flags, severity in [(configured(tronc, f"1.{minor - 1}"), "error"), ([], "warning")]:
        (found,) = check(tronc, manifest, flags=flags)["diagnostics"]
        assert found["severity"] == severity and f"1.{minor}" in json.dumps(found)


@pytest.mark.parametrize(
    "setting, nodes, expected",
    [("1.36", [], []), ("1.35", [], ["error"]), ("1.36", [34], []), ("1.35", [37], ["error"]), (None, [34, 36, 35], []), (None, [35], ["error"])],
)
def test_the_setting_goes_before_the_newest_node(tronc, setting, nodes, expected):
    state = [node(f"n{minor}", version=f"v1.{minor}.2-eks-1a2b3c") for minor in nodes]
    assert severities(check(tronc, GROUPED, *state, flags=configured(tronc, setting) if setting else [])) == expected


def test_a_setting_that_is_no_version(tronc):
    tronc.write({"a.json": json.dumps(pod())})
    result = tronc("check", "a.json", *configured(tronc, "newest"))
    assert result.returncode in (1, 2) and "system.yaml:2" in result.stdout + result.stderr


@pytest.mark.parametrize("pinned", [True, False])
@pytest.mark.parametrize("manifest, level, since", [(OWN_USERS, "restricted", 35), (SYSCTL, "baseline", 37)])
def test_pod_security_follows_the_version(tronc, manifest, level, since, pinned):
    def found(minor):
        labels = {"pod-security.kubernetes.io/enforce": level, "pod-security.kubernetes.io/enforce-version": f"v1.{minor}" if pinned else "latest"}
        namespace = thing("v1", "Namespace", "default", {}, labels=labels)
        return set(rules(check(tronc, manifest, namespace, flags=configured(tronc, f"1.{37 if pinned else minor}"))))

    assert (found(since - 1), found(since)) == ({"pod-security"}, set())


def test_a_users_own_key_is_no_field(tronc):
    volume = {"name": "v", "csi": {"driver": "files.example.com", "volumeAttributes": {"defaultUser": "app"}}}
    assert rules(check(tronc, pod(volumes=[volume]), flags=configured(tronc, "1.34"))) == []


def test_a_quoted_boolean_is_not_told_to_be_a_number(tronc):
    (found,) = check(tronc, pod(hostIPC="true"))["diagnostics"]
    assert "true or false" in json.dumps(found)


@pytest.mark.parametrize("kind, version, expected", [("StatefulSet", "1.37", []), ("StatefulSet", "1.36", ["error"]), ("DaemonSet", "1.37", ["error"])])
def test_a_later_value(tronc, kind, version, expected):
    labels = {"app": "db"}
    template = {"metadata": {"labels": labels}, "spec": pod(restartPolicy="Always")["spec"]}
    manifest = thing("apps/v1", kind, "db", {"selector": {"matchLabels": labels}, "template": template, "updateStrategy": {"type": "Recreate"}})
    assert severities(check(tronc, manifest, flags=configured(tronc, version))) == expected
