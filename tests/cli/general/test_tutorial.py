"""The tutorial, as far as it goes without a cluster. tests/cluster runs all of it."""

import yaml

from tutorial import NODE_POOLS, STEPS, follow


def test_the_tutorial_reaches_its_cronjobs_in_five_commands(tronc):
    assert len(STEPS) <= 5
    *first, (last, shown) = STEPS
    listing = "kubectl get nodepools -o yaml"
    follow(tronc, [(command.replace(listing, f"cat '{NODE_POOLS}'"), text) for command, text in first])

    result = tronc.shell(last.removesuffix("| kubectl apply -f -"))
    assert (result.returncode, result.stderr) == (0, "")
    names = [each["metadata"]["name"] for each in yaml.safe_load_all(result.stdout)]
    assert [f"cronjob.batch/{name} created" for name in names] == shown.splitlines()


def test_the_mistake_that_it_mentions_is_caught(tronc):
    tronc("init", "--nodes", NODE_POOLS)
    tronc.shell(STEPS[1][0].replace("gpus: 1\n", "gpus: 16\n"))
    result = tronc("validate", "--strict")
    assert result.returncode == 1
    assert "example.train.run can run on no node" in result.stdout
