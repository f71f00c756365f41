"""The controllers that tests of Jobs, CronJobs and DaemonSets rely on."""


def test_a_job_gets_its_pod(cluster, controllers):
    taints = [node["spec"].get("taints") for node in cluster.items("nodes")]
    cluster.kubectl("create", "job", "report", "--image=registry.example.com/report")

    (pod,) = cluster.scheduled_pods(1)
    (owner,) = pod["metadata"]["ownerReferences"]
    assert (owner["kind"], owner["name"]) == ("Job", "report")
    assert pod["spec"].get("nodeName")
    assert [node["spec"].get("taints") for node in cluster.items("nodes")] == taints
