"""The HTML page of `tronc diff`, as headless Chromium shows it."""

import json
import re
import shutil

import pytest

from browser import evaluate

MARKUP = "</script></td><img src=x onerror=\"document.title='ran'\">&amp;"

# Added to a copy of the page. It works the controls, then reports what is on the screen.
DRIVER = """<script>
for (const [id, value] of Object.entries(%s)) {
  const control = document.getElementById(id) ?? document.querySelector(id);
  if (control.type === "submit") control.click();
  else { control.value = value; control.dispatchEvent(new Event("change")); }
}
const all = (selector) => [...document.querySelectorAll(selector)];
document.body.textContent = JSON.stringify({
  rows: all("#actions tbody tr").filter((row) => row.offsetHeight).map((row) => row.cells[0].textContent),
  teams: all("#team option").map((option) => option.value),
  values: all("ins").map((value) => value.textContent),
  headings: all("h2").map((heading) => heading.textContent),
  shown: document.getElementById("shown").textContent,
  images: all("img").length,
  title: document.title,
  fragment: location.hash,
});
</script>"""


def service(name, team, **actions):
    actions = {action: {"command": "true", **keys} for action, keys in actions.items()}
    job = {"schedule": "cron 0 4 * * *", "deploy_group": "prod", "monitoring": {"team": team}, "actions": actions}
    return {f"{name}/tron-prod.yaml": json.dumps({"job": job}, indent=1)}


@pytest.fixture
def diff(tronc, repository):
    """Gives the page for two trees, each of which is the example's with more services."""

    def run(before, after):
        examples = repository / "examples"
        shutil.copytree(examples / "system", tronc.directory / "system")
        for side, files in {"before": before, "after": after}.items():
            shutil.copytree(examples / "soa", tronc.directory / side)
            tronc.write({f"{side}/{path}": text for path, text in files.items()})
        result = tronc("diff", "-d", "before", "--to-soa-dir", "after", "--format", "html")
        assert result.returncode == 1, result.stderr
        return result.stdout

    return run


@pytest.fixture
def browse(tronc):
    return lambda page, fragment="", **controls: evaluate(tronc, page, DRIVER % json.dumps(controls), fragment)


@pytest.fixture
def page(diff):
    return diff(
        service("billing", "red", edit={}, gone={}, same={})
        | service("thumbnails", "red", edit={})
        | service("warehouse", "blue", huge={}),
        service("billing", "red", edit={"cpus": 2}, new={}, same={})
        | service("thumbnails", "red", edit={"cpus": 2})
        | service("warehouse", "blue", huge={"pool": "arm64", "cpus": 900}),
    )


@pytest.mark.parametrize(
    ("filters", "rows"),
    [
        ({"team": "blue"}, {"warehouse.job.huge"}),
        ({"service": "billing"}, {"billing.job.edit", "billing.job.gone", "billing.job.new"}),
        ({"status": "removed"}, {"billing.job.gone"}),
        ({"status": "regression"}, {"warehouse.job.huge"}),
        ({"team": "red", "status": "changed"}, {"billing.job.edit", "thumbnails.job.edit"}),
    ],
)
def test_filters_hide_the_other_rows(page, browse, filters, rows):
    seen = browse(page, **filters)
    assert set(seen["rows"]) == rows
    assert seen["fragment"] == "#" + "&".join(f"{name}={value}" for name, value in filters.items())


def test_regressions_come_first(page, browse):
    seen = browse(page)
    assert (seen["headings"][0], seen["rows"][0]) == ("Regressions", "warehouse.job.huge")
    assert len(seen["rows"]) == 5
    assert re.search(r"warehouse/tron-prod\.yaml:\d+", page)


def test_the_count_of_a_cause_shows_its_actions(page, browse):
    seen = browse(page, **{".cause button": True})
    assert (seen["rows"], seen["fragment"]) == (["warehouse.job.huge"], "#cause=1")


def test_a_link_sets_the_filters(page, browse):
    assert browse(page, "#team=red&status=added")["rows"] == ["billing.job.new"]
    assert browse(page, "#team=nobody")["rows"] == []


def test_markup_stays_text(diff, browse):
    page = diff(service("billing", MARKUP, run={}), service("billing", MARKUP, run={"env": {"NOTE": MARKUP}}))
    seen = browse(page)
    assert seen["images"] == 0 and seen["title"] != "ran"
    assert MARKUP in seen["teams"]
    assert any(json.dumps(MARKUP) in value for value in seen["values"])


def test_the_page_needs_no_network(page):
    assert "default-src 'none'" in page
    assert not re.search(r"\b(src|href)=|url\(|@import", page)


def test_ten_thousand_rows_are_shown_a_page_at_a_time(diff, browse):
    def tree(cpus):
        job = {"schedule": "cron 0 4 * * *", "deploy_group": "prod", "actions": {"run": {"command": "true", "cpus": cpus}}}
        return {"billing/tron-prod.yaml": json.dumps({f"job{n}": job for n in range(10_000)}, indent=1)}

    seen = browse(diff(tree(1), tree(2)), more=True)
    assert seen["shown"] == "10000 of 10000 match; the first 400 are shown"
    assert len(seen["rows"]) == 400
