"""The tutorial, as far as it goes without a cluster. tests/cluster runs all of it."""

import yaml

from tutorial import MANIFESTS, NODE_POOLS, STEPS, follow

OFFLINE = [(command.replace("kubectl get nodepools -o yaml", f"cat '{NODE_POOLS}'"), text) for command, text in STEPS]


def names(manifests):
    return [each["metadata"]["name"] for each in yaml.safe_load_all(manifests)]


def test_the_tutorial_reaches_its_cronjobs_in_six_steps(tronc):
    assert len(OFFLINE) == 6
    *first, (last, shown) = OFFLINE
    follow(tronc, first)

    result = tronc.shell(last.removesuffix("| kubectl apply -f -"))
    assert (result.returncode, result.stderr) == (0, "")
    old = names(MANIFESTS.read_text())
    applied = [f"cronjob.batch/{name} {'configured' if name in old else 'created'}" for name in names(result.stdout)]
    assert applied == shown.splitlines()


def test_check_catches_the_mistake_that_it_mentions(tronc):
    tronc.write({MANIFESTS.name: MANIFESTS.read_text().replace('neuron: "16"', 'neuron: "32"')})
    result = tronc.shell(OFFLINE[0][0])
    assert result.returncode == 1
    assert "CronJob/finetune can run on no node" in result.stdout


def test_validate_catches_the_mistake_that_it_mentions(tronc):
    follow(tronc, [(command.replace("gpus: 1\n", "gpus: 16\n"), text) for command, text in OFFLINE[:4]])
    result = tronc.shell(OFFLINE[4][0])
    assert result.returncode == 1
    assert "ml.train.run can run on no node" in result.stdout
    assert "gpus: 16" in result.stdout
