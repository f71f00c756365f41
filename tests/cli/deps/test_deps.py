"""`tronc deps`."""

import json

import pytest

from fleet import action, after, job, write_services


@pytest.fixture
def shop(tronc):
    etl = {
        "extract": action(),
        "load": action(requires=["extract"], trigger_downstreams=True),
        "audit": action(requires=["extract"]),
    }
    daily = {"send": action(triggered_by=after("shop.etl.load"), trigger_downstreams={"sent": "{ymd}"})}
    stats = {"count": action(triggered_by=["mail.daily.send.sent.{ymd}"])}
    write_services(tronc, shop={"etl": job("0 4 * * *", etl)}, mail={"daily": job("0 5 * * *", daily), "stats": job("0 6 * * *", stats)})


def graph(tronc, *args):
    result = tronc("deps", "--format", "json", *args)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    "flags, actions",
    [
        (["--upstream"], ["shop.etl.extract", "shop.etl.load"]),
        (["--downstream"], ["mail.daily.send", "mail.stats.count", "shop.etl.load"]),
        ([], ["mail.daily.send", "mail.stats.count", "shop.etl.extract", "shop.etl.load"]),
    ],
)
def test_follows_to_any_depth_and_leaves_siblings_out(tronc, shop, flags, actions):
    found = graph(tronc, "shop.etl.load", *flags)
    assert found["actions"] == actions
    assert len(found["edges"]) == len(actions) - 1


def test_an_edge_has_the_line_that_makes_it(tronc, shop):
    edges = graph(tronc, "mail.daily", "--upstream")["edges"]
    assert [(one["from"], one["to"], one["via"]) for one in edges] == [
        ("shop.etl.extract", "shop.etl.load", "requires"),
        ("shop.etl.load", "mail.daily.send", "trigger"),
    ]
    lines = [(tronc.directory / one["file"]).read_text().splitlines()[one["line"] - 1].strip() for one in edges]
    assert lines == ["- extract", "- shop.etl.load.shortdate.{shortdate}"]


def test_text_is_a_tree(tronc, shop):
    assert tronc("deps", "shop.etl.extract", "--downstream").stdout == (
        "Downstream, what waits:\n"
        "  shop.etl.extract\n"
        "  ├─ shop.etl.audit  (requires, shop/tron-prod.yaml:14)\n"
        "  └─ shop.etl.load  (requires, shop/tron-prod.yaml:9)\n"
        "     └─ mail.daily.send  (trigger, mail/tron-prod.yaml:7)\n"
        "        └─ mail.stats.count  (trigger, mail/tron-prod.yaml:16)\n"
    )


def test_a_long_chain_is_printed_whole_in_short_lines(tronc):
    steps = {f"s{n}": action(requires=[f"s{n - 1}"] if n else []) for n in range(200)}
    write_services(tronc, shop={"etl": job("0 4 * * *", steps)})
    lines = tronc("deps", "shop.etl.s0", "--downstream").stdout.splitlines()
    assert sum("(requires" in line for line in lines) == 199
    assert max(map(len, lines)) < 120


def test_names_stay_text_in_diagrams(tronc):
    write_services(tronc, **{'a"]<b>': {"etl": job("0 4 * * *")}})
    assert '  a0["a#34;#93;#60;b#62;.etl.run"]' in tronc("deps", "--format", "mermaid").stdout
    assert '  "a\\"]<b>.etl.run" ' in tronc("deps", "--format", "dot").stdout


@pytest.mark.parametrize("offset, rules", [("", ["trigger-cycle"]), ("+1", ["trigger-cycle", "unpublished-trigger"]), ("-1", [])])
def test_a_cycle_is_an_error_unless_it_reaches_back(tronc, offset, rules):
    etl = {"first": action(triggered_by=after("mail.daily.run", offset)), "last": action(requires=["first"], trigger_downstreams=True)}
    daily = {"run": action(triggered_by=after("shop.etl.last"), trigger_downstreams=True)}
    write_services(tronc, shop={"etl": job("0 4 * * *", etl)}, mail={"daily": job("0 5 * * *", daily)})
    result = tronc("deps", "mail", "--format", "json")
    found = json.loads(result.stdout)
    assert ([one["rule"] for one in found.get("diagnostics", [])], result.returncode) == (rules, int(bool(rules)))
    assert len(found["edges"]) == 3


def test_says_what_the_graph_lacks(tronc):
    write_services(tronc, mail={"daily": job("0 5 * * *", {"run": action(triggered_by=after("far.etl.load"))})})
    tronc.write({"shop/tron-prod.yaml": "etl: ["})
    result = tronc("deps", "mail")
    assert result.returncode == 1 and "shop/tron-prod.yaml" in result.stdout + result.stderr
    assert "no action of this tree publishes far.etl.load" in result.stderr and "the graph lacks shop" in result.stderr
    assert tronc("deps", "shop").returncode == 1


def test_a_misspelt_selector_gets_a_suggestion(tronc, shop):
    result = tronc("deps", "shop.etl.laod")
    assert (result.returncode, "shop.etl.load" in result.stderr) == (2, True)
