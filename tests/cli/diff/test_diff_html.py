"""The HTML page of `tronc diff`, as its readers use it in Chromium."""

import json
import re

import pytest

from browser import PHONE, browser_fixture  # noqa: F401

MARKUP = "</script></template></td><img src=x onerror=\"document.title='ran'\">&amp;"
ROWS = "#actions tbody td:first-child"
POOLS = {
    "old": {"arch": "amd64", "instance_types": ["m6i.4xlarge"]},
    "twin": {"arch": "amd64", "instance_types": ["m6i.4xlarge"]},
    "arm": {"arch": "arm64", "instance_types": ["m7g.xlarge"]},
    "mixed": {"instance_types": ["m6i.xlarge", "m7g.xlarge"]},
}
ZONES = ["us-west-2a", "us-west-2b", "us-west-2c"]
PLATFORMS = {"r.example/both:1": ["linux/amd64", "linux/arm64"], "r.example/intel:1": ["linux/amd64"]}
UNSURE = {"image": "r.example/intel:1"}  # It runs on only some nodes of the mixed pool.
HUGE = {"cpus": 8}  # It fits only the larger pools.


def job(team, actions):
    usual = {"command": "true", "pool": "old", "cpus": 1, "image": "r.example/both:1"}
    actions = {name: usual | keys for name, keys in actions.items()}
    return {"schedule": "cron 0 4 * * *", "max_runtime": "1h", "monitoring": {"team": team}, "actions": actions}


def service(name, team, **actions):
    return {f"{name}/tron-prod.yaml": json.dumps({"job": job(team, actions)}, indent=1)}


TEN = (
    service("billing", "red", huge=HUGE, unsure=UNSURE, plain={})
    | service("thumbnails", "red", plain={})
    | service("warehouse", "blue", huge=HUGE, vast=HUGE, plain={})
    | service("search", "green", one={}, two={}, three={})
)


@pytest.fixture
def diff(tronc):
    def run(tree, *flags, after=None, form="html"):
        images = {"version": 1, "images": {name: {"platforms": platforms} for name, platforms in PLATFORMS.items()}}
        system = {"node_pools": {name: pool | {"zones": ZONES} for name, pool in POOLS.items()}, "enable_tron_tsc": True}
        tronc.write({"system.json": json.dumps(system), "images.json": json.dumps(images)})
        for side, files in {"soa": tree, "after": after or {}}.items():
            tronc.write({f"{side}/{path}": text for path, text in files.items()})
        flags += ("--to-soa-dir", "after") if after else ()
        result = tronc("diff", "-d", "soa", "--system-config", "system.json", "--images", "images.json", "--format", form, *flags)
        assert result.returncode in (0, 1), result.stderr
        return result.stdout

    return run


@pytest.fixture
def page(diff):
    return diff(
        service("billing", "red", edit={}, gone={}, same={})
        | service("thumbnails", "red", edit={})
        | service("search", "green", same={})
        | service("warehouse", "blue", huge={}),
        after=service("billing", "red", edit={"cpus": 2}, new={}, same={})
        | service("thumbnails", "red", edit={"cpus": 2})
        | service("search", "green", same={})
        | service("warehouse", "blue", huge={"cpus": 900}),
    )


@pytest.fixture
def move(diff):
    return diff(TEN, "--move-pool", "old=mixed")


def verdict(browser):
    return browser.each(".verdict .badge", "[one.classList[1], one.textContent]")


def fragment(browser):
    return browser.evaluate("location.hash")


@pytest.mark.parametrize(
    "actions, flags, badges",
    [
        ({}, ["--move-pool", "old=twin"], [["good", "1 of 1 action ready to move"]]),
        (UNSURE, ["--move-pool", "old=mixed"], [["warn", "0 of 1 action ready to move"]]),
        ({"retries": "many"}, ["--move-pool", "old=twin"], [["bad", "0 of 1 action ready to move"]]),
        (HUGE, ["--move-pool", "old=arm"], [["bad", "0 of 1 action ready to move"], ["bad", "1 regression"]]),
        ({"image": "r.example/new:1"}, ["--move-pool", "old=arm"], [["plain", "1 of 1 action ready to move"], ["warn", "Images not checked"]]),
        ({}, ["--to-emit", "cronjob"], [["warn", "0 of 1 job ready to leave"], ["warn", "1 action with new warnings"]]),
        ({}, ["--to-set", "cluster=prod"], [["good", "No differences"]]),
        ({}, ["--to-set", "enable_tron_tsc=false"], [["good", "No regressions"]]),
        ({}, ["--to-set", "enable_tron_tsc=false", "ads.*"], [["plain", "No regressions"], ["warn", "Only ads.*"]]),
    ],
)
def test_the_verdict_answers_the_question_and_says_what_it_leaves_out(diff, browser, actions, flags, badges):
    assert verdict(browser.open(diff(service("ads", "red", run=actions), *flags))) == badges


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_every_report_starts_with_the_answer_and_names_the_place_of_a_doubt(diff, form):
    text = diff(TEN, "--move-pool", "old=mixed", "billing.job.unsure", "-s", "search", form=form)
    assert "Selected only billing.job.unsure and search; the rest" in text
    assert text.index("3 of 4 actions ready to move") < text.index("regressions")
    line = TEN["billing/tron-prod.yaml"].splitlines().index('   "unsure": {') + 1
    assert f"soa/billing/tron-prod.yaml:{line}" in text


def test_the_figures_equal_the_json(diff, move, browser):
    report = json.loads(diff(TEN, "--move-pool", "old=mixed", form="json"))
    names = ["ready", "blocked", "unknown", "regressions", "changed", "added", "removed", "unchanged"]
    browser.open(move)
    assert browser.texts(".totals li") == [f"{report['summary'][name]} {name}" for name in names]
    assert browser.texts(".cause .count") == [str(cause["count"]) for cause in report["causes"]]
    (unsure,) = (action for action in report["actions"] if action["readiness"] == "unknown")
    browser.choose(status="unknown")
    assert unsure["place"] in browser.texts("#actions .quiet")


@pytest.mark.parametrize(
    ("filters", "rows"),
    [
        ({"team": "blue"}, {"warehouse.job.huge"}),
        ({"service": "billing"}, {"billing.job.edit", "billing.job.gone", "billing.job.new"}),
        ({"status": "removed"}, {"billing.job.gone"}),
        ({"status": "regression"}, {"warehouse.job.huge"}),
        ({"team": "red", "status": "changed"}, {"billing.job.edit", "thumbnails.job.edit"}),
        ({"name": "Job.ED"}, {"billing.job.edit", "thumbnails.job.edit"}),
    ],
)
def test_filters_hide_the_other_rows_and_make_a_link(page, browser, filters, rows):
    browser.open(page).choose(**filters)
    assert set(browser.texts(ROWS)) == rows
    assert fragment(browser) == "#" + "&".join(f"{name}={value}" for name, value in filters.items())
    assert set(browser.open(page, fragment(browser)).texts(ROWS)) == rows


def test_regressions_come_first(page, browser):
    rows = browser.open(page).texts(ROWS)
    assert (browser.texts("h2")[0], rows[0], len(rows)) == ("Regressions", "warehouse.job.huge", 5)
    assert re.search(r"warehouse/tron-prod\.yaml:\d+", page)


def test_a_teams_link_opens_on_its_own_totals(move, browser):
    browser.open(move, "#team=red", width=PHONE)
    assert verdict(browser)[:2] == [["bad", "2 of 4 actions ready to move"], ["bad", "1 regression"]]
    assert browser.texts(".totals li")[:3] == ["2 ready", "1 blocked", "1 unknown"]
    assert "For all teams: 6 of 10 actions ready to move" in browser.texts("#whose")[0]
    assert browser.texts(".cause > button") == ["1 action", "1 action"]
    assert browser.evaluate("[...service.options].map((one) => one.value)") == ["", "billing", "thumbnails"]
    assert browser.boxes("#filters")[0]["bottom"] < browser.boxes(".totals")[0]["top"] < browser.evaluate("innerHeight")
    browser.tap("summary")
    assert not re.search("warehouse|search|blue", " ".join(browser.each("section", "one.innerText")))

    browser.tap("#clear")
    assert (verdict(browser)[0][1], browser.texts(".cause > button")) == ("6 of 10 actions ready to move", ["3 actions", "1 action"])


def test_a_team_without_rows_sees_nobody_elses(page, browser):
    browser.open(page, "#team=green")
    assert (verdict(browser), browser.texts(ROWS), browser.texts(".cause")) == ([["good", "No differences"]], [], [])
    browser.open(page, "#team=nobody")
    assert (verdict(browser), browser.texts(ROWS), browser.texts(".totals")) == ([], [], [])
    assert browser.texts("#whose")[0].startswith("No action of the team nobody")


def test_another_team_does_not_keep_the_last_ones_service(move, browser):
    browser.open(move, "#service=billing").choose(team="red")
    assert fragment(browser) == "#team=red&service=billing"
    browser.choose(team="blue")
    assert (fragment(browser), len(browser.texts(ROWS))) == ("#team=blue", 3)


def test_the_count_of_a_cause_keeps_the_team_and_takes_the_focus_along(move, browser):
    browser.open(move, "#team=blue").tab_to(".cause > button")
    browser.press("Enter")
    assert (browser.texts(ROWS), fragment(browser)) == (["warehouse.job.huge", "warehouse.job.vast"], "#team=blue&cause=1")
    assert browser.focused() == "shown" and browser.texts("#shown")[0].startswith("2 of 10 match team “blue”, cause “")
    browser.press("Tab", "Enter")
    assert browser.focused() == "team"
    browser.evaluate("new Promise((done) => { addEventListener('hashchange', () => done()); history.back(); })")
    assert len(browser.texts(ROWS)) == 3


def test_a_search_by_keyboard(move, browser):
    browser.open(move).tab_to("#name")
    browser.press(*"unsure", "Enter")
    assert (browser.texts(ROWS), browser.focused()) == (["billing.job.unsure"], "shown")
    assert browser.texts(".cause > button") == ["1 action"]


@pytest.mark.parametrize("scripts", [True, False])
def test_a_phone_stacks_the_rows(move, browser, scripts):
    browser.open(move, width=PHONE, scripts=scripts).each("details", "one.open = true")
    assert (len(browser.texts(ROWS)), bool(browser.texts("#filters"))) == (10, scripts)
    assert browser.page_width() == PHONE
    assert min(box["width"] for box in browser.boxes(f"{ROWS}, #actions td:last-child, .cause td, .zones td")) > 300
    assert not any(browser.each("td, th, .zones, .figures li", "one.scrollWidth > one.clientWidth + 1"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("forced", [False, True])
def test_bars_text_and_readiness_show_in_every_theme(move, browser, scheme, forced):
    browser.open(move, scheme=scheme, forced=forced).each("details", "one.open = true")
    assert browser.least_contrast(".bar.after i", "background") >= 3
    assert browser.least_contrast("h1, p, td, th, li, dt, pre, del, ins, label, select, button, .badge, .quiet, .broken") >= 4.5
    look = "getComputedStyle(one, '::before').content" if forced else "getComputedStyle(one).color"
    looks = dict(browser.each("#actions .badge", f"[one.textContent, {look}]"))
    assert len({looks[name] for name in ("ready", "blocked", "unknown", "changed")}) == 4
    (ink,) = browser.each("h1", "getComputedStyle(one).color")
    assert (int(re.findall(r"\d+", ink)[0]) > 128) == (scheme == "dark")


def test_markup_stays_text(diff, browser):
    browser.open(diff(service("billing", MARKUP, run={}), after=service("billing", MARKUP, run={"env": {"NOTE": MARKUP}})))
    browser.choose(team=MARKUP)
    assert MARKUP in browser.texts("#whose")[0] and browser.texts(ROWS) == ["billing.job.run"]
    assert any(json.dumps(MARKUP) in value for value in browser.texts("ins"))
    assert browser.evaluate("[document.images.length, document.title == 'ran']") == [0, False]


def test_the_page_needs_no_network(page):
    assert "default-src 'none'" in page
    assert not re.search(r"\b(src|href)=|url\(|@import", page)


def test_ten_thousand_rows_are_shown_a_page_at_a_time(diff, browser):
    actions = {f"a{n}": {} for n in range(99)} | {"huge": HUGE}
    tree = {f"s{n}/tron-prod.yaml": json.dumps({"job": job(f"team{n % 4}", actions)}) for n in range(100)}
    browser.open(diff(tree, "--move-pool", "old=arm"), width=PHONE)
    assert (verdict(browser)[0][1], browser.page_width()) == ("9900 of 10000 actions ready to move", PHONE)
    browser.evaluate("more.focus()")
    browser.press("Enter")
    assert browser.texts("#shown") == ["10000 of 10000 match; the first 400 are shown"]
    assert (len(browser.texts(ROWS)), browser.focused("one.sectionRowIndex")) == (400, 200)

    browser.choose(team="team1")
    browser.tap(".cause > button")
    assert len(browser.texts(ROWS)) == 25
    browser.tap("#name")
    browser.press(*"s97.")
    assert browser.texts(ROWS) == ["s97.job.huge"]
