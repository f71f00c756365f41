"""The manual's commands make a cluster follow the tree, as jobs go and change kind."""

import re

JOB = "%s: {schedule: daily, allow_overlap: true, actions: {run: {command: x, iam_role: 'arn:aws:iam::123456789012:role/prune'}%s}}\n"
SECOND_ACTION = ", more: {command: y}"
CRON_WORKFLOWS = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "cronworkflows.argoproj.io"},
    "spec": {
        "group": "argoproj.io",
        "scope": "Namespaced",
        "names": {"kind": "CronWorkflow", "plural": "cronworkflows"},
        "versions": [
            {
                "name": "v1alpha1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
            }
        ],
    },
}


def test_the_cluster_keeps_only_what_the_tree_has(tronc, cluster, repository):
    blocks = re.findall(r"```sh\n(.*?)```", (repository / "docs/compile.md").read_text(), flags=re.DOTALL)
    (write,) = [block.strip() for block in blocks if "--all-clusters" in block]
    (apply,) = [block for block in blocks if block.startswith("kubectl apply")]

    def deploy(**jobs):
        tronc.write({"ads/tron-prod.yaml": "".join(JOB % job for job in jobs.items())})
        result = tronc.shell(f"set -e\n{write} --image app:1 --service-accounts\n{apply}")
        assert result.returncode == 0, result.stderr
        found = cluster.items("cronjobs,cronworkflows")
        return {(one["kind"], re.sub(r"-[0-9a-f]{6}$", "", one["metadata"]["name"])) for one in found}

    cluster.create(CRON_WORKFLOWS)
    try:
        cluster.kubectl("wait", "--for=condition=Established", "crd/cronworkflows.argoproj.io")
        theirs = cluster.kubectl("create", "cronjob", "theirs", "--image=x", "--schedule=@daily", "--dry-run=client", "-o=json")
        cluster.kubectl("apply", "-f", "-", stdin=theirs)
        assert deploy(gone="", grows="", shrinks=SECOND_ACTION) == {
            ("CronJob", "theirs"),
            ("CronJob", "ads-gone"),
            ("CronJob", "ads-grows"),
            ("CronWorkflow", "ads-shrinks"),
        }
        assert deploy(grows=SECOND_ACTION, shrinks="") == {
            ("CronJob", "theirs"),
            ("CronWorkflow", "ads-grows"),
            ("CronJob", "ads-shrinks"),
        }
        assert any("prune" in account["metadata"]["name"] for account in cluster.items("serviceaccounts"))

        tronc.shell("mv ads/tron-prod.yaml ads/tron-eu.yaml")
        emptied = tronc.shell(f"set -e\n{write} --image app:1\n{apply}")
        assert "no objects passed to apply" in emptied.stderr
    finally:
        cluster.kubectl("delete", "crd/cronworkflows.argoproj.io")
