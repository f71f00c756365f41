"""Runs every selected scenario at once, because they wait for real minutes.

A scenario is a test that takes `live`, and no other fixture. It may have parameters. It runs in a
thread and a namespace of its own, and its turn in pytest only reports how it ended.
"""

import contextlib
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from live.cluster import LiveCluster
from live.scenario import Scenario


def pytest_configure(config):
    for marker in (
        "namespace(name): the scenario's namespace, in place of one named after it",
        "argo(**settings): keys for the ConfigMap of the scenario's Argo controller",
    ):
        config.addinivalue_line("markers", marker)


def namespace_of(item, number: int) -> str:
    if marker := item.get_closest_marker("namespace"):
        return marker.args[0]
    words = re.findall("[a-z0-9]+", item.name.removeprefix("test_").lower()[:40])
    return "-".join([*words, str(number)])


def play(item, scenario: Scenario, ready: threading.Barrier) -> None:
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    marker = item.get_closest_marker("argo")
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(scenario.running(marker.kwargs if marker else {}))
        finally:
            # While controllers start, the machine is too busy to apply a schedule in time.
            ready.wait()
        item.function(live=scenario, **parameters)


@pytest.fixture(scope="session")
def live(request, binary, tmp_path_factory):
    """Starts the cluster and the scenarios. Each of those is given its `Scenario` by this name."""
    items = [item for item in request.session.items if "live" in item.fixturenames]
    cluster = LiveCluster(tmp_path_factory.mktemp("live"))
    stopping, ready = threading.Event(), threading.Barrier(len(items))
    with cluster.running_pods(), ThreadPoolExecutor(len(items)) as threads:
        yield {
            item: threads.submit(
                play, item, Scenario(cluster, binary, namespace_of(item, number), stopping), ready
            )
            for number, item in enumerate(items)
        }
        stopping.set()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if "live" not in pyfuncitem.funcargs:
        return None
    pyfuncitem.funcargs["live"][pyfuncitem].result()
    return True
