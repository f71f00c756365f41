"""`explain` for the pods, Jobs and CronJobs of a snapshot, and for actions in a busy cluster."""

import json

import pytest

GPU = {"containers": [{"name": "c", "image": "i", "resources": {"limits": {"nvidia.com/gpu": "1"}}}]}
HELD = "fits gpu-1, but its only GPU is in use by ml-train-x7k"


def thing(kind, name, namespace="tron", metadata=None, **fields):
    version = "batch/v1" if kind.endswith("Job") else "v1"
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": namespace, **(metadata or {})}, **fields}


def node(name):
    allocatable = {"cpu": "8", "memory": "32Gi", "ephemeral-storage": "100Gi", "pods": "9", "nvidia.com/gpu": "1"}
    return {"kind": "Node", "metadata": {"name": name, "labels": {"yelp.com/pool": "gpu"}}, "status": {"allocatable": allocatable}}


def pod(name="p", namespace="tron", job=None, status=None, **spec):
    owners = {"ownerReferences": [{"kind": "Job", "name": job}]} if job else {}
    return thing("Pod", name, namespace, owners, spec=GPU | spec, status={"phase": "Pending"} | (status or {}))


def job(status=None, **spec):
    return thing("Job", "j", spec={"template": {"spec": GPU}, **spec}, status=status or {})


def cronjob(status=None, **spec):
    return thing("CronJob", "c", spec={"jobTemplate": {"spec": job()["spec"]}, **spec}, status=status or {})


def quota(hard, used):
    return thing("ResourceQuota", "q", status={"hard": {"pods": hard}, "used": {"pods": used}})


def explain(tronc, state, *args):
    return tronc("explain", *args, "--state", "-", stdin=json.dumps({"kind": "List", "items": state}))


def answer(tronc, state, *args):
    result = explain(tronc, state, *args, "--format", "json")
    assert (result.returncode, result.stderr) == (0, "")
    (one,) = json.loads(result.stdout)["objects"]
    return one


NODE = node("gpu-1")
HOLDER = pod("ml-train-x7k", nodeName="gpu-1", status={"phase": "Running"})
RESTRICTED = thing("Namespace", "tron", metadata={"labels": {"pod-security.kubernetes.io/enforce": "restricted"}})
NODE_POOL = {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "n"}, "spec": {"template": {"spec": {"requirements": []}}}}
CLAIM = [{"name": "v", "persistentVolumeClaim": {"claimName": "date"}}]
SECRET = [{"name": "v", "secret": {"secretName": "bd"}}]

# The object asked about, the others, its state, the rules that it breaks, and words of the text.
CASES = {
    "busy": (pod(), [NODE, HOLDER], "no-room", [], HELD),
    "busy from elsewhere": (pod(namespace="ads"), [NODE, HOLDER], "no-room", [], "in use by tron/ml-train-x7k"),
    "free": (pod(), [NODE, HOLDER, node("gpu-2")], "has-room", [], "it has room now on gpu-2"),
    "own scheduler": (pod(schedulerName="volcano"), [NODE], "has-room", [], 'The scheduler "volcano"\n    has not tried it'),
    "new node": (pod(), [NODE, HOLDER, NODE_POOL], "needs-node", [], 'the NodePool "n"'),
    "no such node": (pod(nodeSelector={"yelp.com/pool": "gpus"}), [NODE], "unschedulable", ["unschedulable"], 'or use "gpu"'),
    "no such claim": (pod(volumes=CLAIM), [NODE, thing("PersistentVolumeClaim", "data")], "unschedulable", ["missing-reference"], 'did you mean "data"?'),
    "gated": (pod(schedulingGates=[{"name": "kueue"}]), [NODE], "gated", [], "scheduling gate kueue"),
    "admitted before the policies": (pod(), [NODE, RESTRICTED, quota("1", "1")], "has-room", [], "room now on gpu-1"),
    "no nodes listed": (pod(), [], "unknown", [], "the snapshot lists no Node"),
    "running": (HOLDER, [NODE], "bound", [], "already has the node gpu-1 (Running)"),
    "cannot start": (pod(nodeName="gpu-1", volumes=SECRET), [NODE, thing("Secret", "db")], "bound", ["missing-reference"], 'no Secret "bd"'),
    "pulling": (pod(nodeName="gpu-1", status={"containerStatuses": [{"name": "c", "state": {"waiting": {"reason": "ErrImagePull"}}}]}),
                [NODE], "bound", [], "c  ErrImagePull"),
    "finished": (pod(nodeName="gone", nodeSelector={"a": "b"}, status={"phase": "Failed"}), [NODE], "finished", [], "has finished (Failed)"),
    "refused job": (job(), [NODE, quota("0", "0")], "refused", ["resource-quota"], "the cluster refuses its pods"),
    "refused cronjob": (cronjob(), [NODE, thing("ServiceAccount", "other")], "refused", ["missing-reference"], 'no ServiceAccount "default"'),
    "job over quota": (job(), [NODE, quota("1", "1")], "over-quota", ["quota-in-use"], "until its quota has room"),
    "job with a waiting pod": (job(), [NODE, HOLDER, pod("j-1", job="j"), quota("2", "2")], "no-room", [], "its pod j-1 has to wait"),
    "job that runs": (job(), [NODE, pod("j-1", job="j", nodeName="gpu-1")], "bound", [], "its pod j-1 already has the node"),
    "job short of a pod": (job(parallelism=2), [NODE, pod("j-1", job="j", nodeName="gpu-1"), quota("1", "1")], "over-quota", ["quota-in-use"], "its next pod"),
    "job between tries": (job(), [NODE, pod("j-1", job="j", status={"phase": "Failed"})], "has-room", [], "its next pod has room"),
    "finished job": (job({"conditions": [{"type": "Complete", "status": "True"}]}), [NODE, quota("0", "0")], "finished", [], "(Complete)"),
    "suspended": (cronjob(suspend=True), [NODE], "suspended", [], "it is suspended"),
    "cronjob with a pod": (cronjob({"active": [{"name": "c-1"}]}), [NODE, HOLDER, pod("c-1-a", job="c-1")], "no-room", [], "pod/c-1-a  has no node"),
}


@pytest.mark.parametrize("asked, others, state, rules, words", CASES.values(), ids=CASES)
def test_the_answer(tronc, asked, others, state, rules, words):
    name = f"{asked['kind'].lower()}/{asked['metadata']['name']}"
    data = answer(tronc, [asked, *others], name)
    assert (data["state"], [one["rule"] for one in data["diagnostics"]]) == (state, rules)
    assert words in explain(tronc, [asked, *others], name).stdout


def test_json_names_the_holders_and_quotes_the_scheduler(tronc):
    waiting = pod(status={"conditions": [{"type": "PodScheduled", "status": "False", "message": "0/1 nodes"}]})
    data = answer(tronc, [NODE, HOLDER, waiting], "pod/p")
    assert (data["nodes"], data["nodes_now"], data["scheduler_message"], data["action"]) == (["gpu-1"], [], "0/1 nodes", None)
    assert data["no_room_now"][0]["examples"] == [{"node": "gpu-1", "holders": [{"namespace": "tron", "name": "ml-train-x7k"}]}]


def test_a_bound_pod_is_not_in_its_own_way(tronc):
    assert answer(tronc, [NODE, node("gpu-2"), HOLDER], "pod/ml-train-x7k")["nodes_now"] == ["gpu-1", "gpu-2"]


ACTION = {"ads/tron-prod.yaml": "report: {schedule: daily, actions: {run: {command: x, image: 'i:1', pool: gpu, gpus: 1}}}"}


@pytest.mark.parametrize("profile", ["paasta", "kubernetes"])
@pytest.mark.parametrize("target", ["pod", "job", "cronjob"])
def test_it_names_the_action(tronc, profile, target):
    tronc.write(ACTION)
    (compiled,) = json.loads(tronc("compile", "--set", f"profile={profile}", "--emit", target, "-o", "json").stdout)["items"]
    name = f"{target}/{compiled['metadata']['name']}"
    assert answer(tronc, [compiled], name)["action"] == "ads.report.run"
    assert "From the action\n    ads.report.run\n" in explain(tronc, [compiled], name).stdout


def test_no_setting_hides_the_answer(tronc):
    tronc.write({".tronc.ini": "[rules]\nresource-quota = off\n"})
    assert "error[resource-quota]" in explain(tronc, [job(), quota("0", "0")], "job/j").stdout


@pytest.mark.parametrize("name", ["po/p", "pods/p", "Pod/p", "job.batch/j", "cj/c", "cronjobs.batch/c"])
def test_kubectls_spellings(tronc, name):
    assert answer(tronc, [pod(), job(), cronjob()], name)["name"] == name[-1]


TWINS = [pod(), pod(namespace="ads"), HOLDER]


def test_a_namespace_chooses(tronc):
    assert answer(tronc, TWINS, "pod/p", "-n", "ads")["namespace"] == "ads"


@pytest.mark.parametrize("args, words", [
    (["pod/p"], 'the namespaces "ads" and "tron" each have a Pod "p"; choose one with -n'),
    (["pod/ml-train-x7k", "-n", "ads"], 'is in the namespace "tron", not in "ads"'),
    (["pod/ml-trian-x7k"], 'did you mean "ml-train-x7k"?'),
    (["pod/ml-"], 'did you mean "ml-train-x7k"?'),
    (["cronjob/c"], "the snapshot lists no CronJob; add cronjobs"),
    (["job/bare"], 'Job "bare" has no containers'),
    (["pod/p", "ads.report"], "cannot be explained together"),
])
def test_a_question_without_an_answer(tronc, args, words):
    result = explain(tronc, [*TWINS, thing("Job", "bare")], *args)
    assert (result.returncode, result.stdout) == (2, "") and words in result.stderr


def test_it_needs_a_snapshot(tronc):
    result = tronc("explain", "pod/p")
    assert result.returncode == 2 and "--state -" in result.stderr


def test_a_broken_snapshot_is_not_blamed_on_the_name(tronc):
    result = tronc("explain", "pod/p", "--state", "-", stdin='{"kind": "List", "items": [')
    assert result.returncode == 1 and "lists no Pod" not in result.stderr


@pytest.mark.parametrize("operator", ["In", "Gt"])
def test_a_field_of_the_wrong_type_counts_as_unset(tronc, operator):
    terms = [{"matchExpressions": [{"key": "yelp.com/pool", "operator": operator, "values": "1"}]}]
    odd = pod(affinity={"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}})
    assert answer(tronc, [NODE, odd], "pod/p")["state"] == "unschedulable"


def test_no_variable_of_the_pod_is_printed(tronc):
    secretive = pod(containers=[{"name": "c", "env": [{"name": "A", "value": "hunter2"}]}], nodeSelector={"a": "b"})
    for form in ("text", "json"):
        printed = explain(tronc, [NODE, secretive], "pod/p", "--format", form).stdout
        assert "can run on no node" in printed and "hunter2" not in printed


@pytest.mark.parametrize("others, now, section", [
    ([], ["gpu-1"], None),
    ([HOLDER], [], "No room now"),
    ([HOLDER, node("gpu-2")], ["gpu-2"], "No room now on some nodes"),
])
def test_an_action_in_a_busy_cluster(tronc, others, now, section):
    tronc.write(ACTION)
    (action,) = json.loads(explain(tronc, [NODE, *others], "ads", "--format", "json").stdout)["actions"]
    assert (action["verdict"], action["nodes"][0], action["nodes_now"]) == ("possible", "gpu-1", now)
    text = explain(tronc, [NODE, *others], "ads").stdout
    held = "fits gpu-1, but its only GPU is in use by tron/ml-train-x7k"
    assert f"  {section}\n    {held}\n" in text if section else "No room" not in text
