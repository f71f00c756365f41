"""Inputs that are large along one dimension take other paths than small ones, to the same results."""

import json

FILE = "soa/s/tron-prod.yaml"
COMPILE = ["compile", "-d", "soa", "--image", "i:1"]


def job(name, settings=""):
    return f"{name}:\n  schedule: daily 04:00\n  actions:\n    run: {{command: ./run, {settings}}}\n"


def reported(tronc, *args):
    result = tronc(*args, "--format", "json")
    return json.loads(result.stdout)["diagnostics"]


def of_rule(diagnostics, rule):
    return [one for one in diagnostics if one["rule"] == rule]


def test_places_in_a_file_of_one_line(tronc):
    def pod(number):
        spec = {"containers": [{"name": "c", "image": "i", "args": ["é€😀" * number]}], "restartPolicy": "never"}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": f"p{number}"}, "spec": spec}

    line = json.dumps({"apiVersion": "v1", "kind": "List", "items": [pod(i) for i in range(60)]}, ensure_ascii=False)
    tronc.write({"pods.json": "\n" + line})
    columns = [at + 1 for at in range(len(line)) if line.startswith('"never"', at)]
    found = of_rule(reported(tronc, "check", "pods.json"), "kubernetes-api")
    assert [(one["line"], one["column"]) for one in found] == [(2, column) for column in columns]
    assert line[columns[-1] - 41 :][:50] in tronc("check", "pods.json").stdout


def test_only_the_first_faults_get_a_search_of_a_long_list(tronc):
    waits = "trigger_downstreams: true, triggered_by: ['s.job_{}.rum.shortdate.{{shortdate}}']"
    jobs = "".join(job(f"job_{i}", waits.format(i)) for i in range(120))
    tronc.write({FILE: jobs + job("last", "retrys: 1")})
    diagnostics = reported(tronc, "validate", "-d", "soa")
    helps = [one["help"][0] for one in of_rule(diagnostics, "unpublished-trigger")]
    assert helps[:100] == [f'did you mean "s.job_{i}.run.shortdate"?' for i in range(100)]
    assert len(helps) == 120 and all("set trigger_downstreams" in text for text in helps[100:])
    assert of_rule(diagnostics, "unknown-key")[0]["help"] == ['did you mean "retries"?']


def test_nested_suppressions_all_count_as_used(tronc):
    ignore = "  # tronc: ignore[ignored-key]\n"
    actions = "".join(f"    {name}: {{command: ./run, cluster: x}}{end}" for name, end in [("a", ignore), ("b", "\n")])
    body = "  schedule: daily 04:00\n  actions:\n" + actions
    tronc.write({FILE: f"one:{ignore}{body}two:\n{body}"})
    assert [(one["rule"], one["line"]) for one in reported(tronc, "validate", "-d", "soa")] == [("ignored-key", 10)]


def test_a_file_that_is_built_in_parts(tronc):
    names = [f"job{i}" for i in range(600)]
    tronc.write({FILE: "".join(map(job, names))})
    result = tronc(*COMPILE, "--runs", "2026-01-01", "--emit", "job", "-o", "json")
    assert [one["metadata"]["name"].split("-")[1] for one in json.loads(result.stdout)["items"]] == names
    assert "600 actions" in tronc("validate", "-d", "soa").stdout

    tronc.write({FILE: "".join(map(job, [*names, "JOB0"]))})
    result = tronc(*COMPILE, "--run-num", "0", "--run-suffix", "a")
    assert (result.returncode, result.stdout) == (1, "") and "name-collision" in result.stderr


def test_output_beyond_its_share_of_memory(tronc):
    variables = ", ".join(f"V{i}: *text" for i in range(10))
    text = f"_text: &text {'x' * 100_000}\n" + "".join(job(f"job{i}", f"env: {{{variables}}}") for i in range(10))
    tronc.write({f"soa/s{i}/tron-prod.yaml": text for i in range(7)})
    args = [*COMPILE, "--run-num", "0", "--run-suffix", "a", "-o", "json"]
    (tronc.directory / "tmp").mkdir()
    pods = json.loads(tronc(*args, env={"TMPDIR": "tmp"}).stdout)["items"]
    assert [pod["metadata"]["name"] for pod in pods] == [f"s{i // 10}.job{i % 10}.0.run.a" for i in range(70)]
    assert not list((tronc.directory / "tmp").iterdir())

    result = tronc(*args, env={"TMPDIR": "absent"})
    assert (result.returncode, result.stdout) == (2, "")
    assert "cannot hold this much output in absent: No such file or directory; set TMPDIR" in result.stderr


def test_the_conflict_among_many_needs(tronc):
    selectors = [f"k{i}: [a]" for i in range(100)]
    selectors.insert(57, "kubernetes.io/arch: [arm64]")
    pools = {"p": {"arch": "amd64"}}
    tronc.write({FILE: job("job", f"pool: p, node_selectors: {{{', '.join(selectors)}}}"), "system.json": json.dumps({"node_pools": pools})})
    [found] = of_rule(reported(tronc, "validate", "-d", "soa", "--system-config", "system.json"), "unschedulable")
    assert "arm64" in found["label"]
    assert not [place for place in found["related"] if "needs k" in place["label"] and "kubernetes.io" not in place["label"]]
