"""The HTML page of `tronc schedule`, as its readers use it in Chromium."""

import json
import re

import pytest

from browser import DESKTOP, PHONE, browser_fixture  # noqa: F401
from fleet import action, job, node, write_services, write_state

WEEK = ["--from", "2026-03-02T22:48:00Z"]
MARKUP = "<img src=x>\"&amp;"
PEAK = "Peak: 17 of 16 on Tue 3 Mar 2026 04:00"
EVENING = "2 of 16 on Tue 3 Mar 2026 20:00"
TITLE = ".demand:first-of-type .holders h4"
CELLS = ".demand:first-of-type .holders td"


def schedule(tronc, *flags, form="html", cpu="16"):
    state = write_state(tronc, node("a", "default", cpu)) if cpu else []
    return tronc("schedule", "--format", form, *state, *flags).stdout


@pytest.fixture
def ten(tronc):
    """Nine actions run each morning, and one each evening."""
    morning = {f"step{n}": action(60, cpus=9 if n == 0 else 1) for n in range(9)}
    write_services(tronc, shop={"etl": job("0 4 * * *", morning)}, **{MARKUP: {"late": job("0 20 * * *", {"run": action(60, cpus=2)})}})
    return tronc


@pytest.fixture
def page(ten):
    return schedule(ten, *WEEK)


def verdict(browser):
    return browser.each(".verdict .badge", "[one.classList[1], one.textContent]")


@pytest.mark.parametrize(
    "cpu, flags, badges",
    [
        ("16", [], [["bad", "1 of 1 over capacity"]]),
        ("17", [], [["good", "Within capacity"]]),
        ("16", ["mail"], [["plain", "Within capacity"], ["warn", "2 actions not counted"]]),
        (None, [], [["warn", "Capacity unknown for 1 of 1"]]),
        ("16", ["--at", "12:00"], [["plain", "No pod runs"]]),
    ],
)
def test_the_verdict_is_green_only_if_everything_fits(tronc, browser, cpu, flags, badges):
    write_services(tronc, shop={"etl": job("0 4 * * *", {name: action(60, cpus=8) for name in "ab"})}, mail={"daily": job("0 4 * * *")})
    assert verdict(browser.open(schedule(tronc, *WEEK, *flags, cpu=cpu))) == badges


def test_a_file_that_was_not_read_shows_in_the_verdict(tronc, browser):
    write_services(tronc, mail={"daily": job("0 4 * * *")})
    tronc.write({"ads/tron-prod.yaml": "j: ["})
    assert verdict(browser.open(schedule(tronc))) == [["plain", "Within capacity"], ["bad", "Has faults"], ["bad", "Incomplete"]]


@pytest.mark.parametrize("form", ["text", "html"])
@pytest.mark.parametrize("mem, shown", [(32769, "64.002Gi of 64Gi"), (32767, "63.998Gi of 64Gi"), (32768, "64Gi of 64Gi")])
def test_rounding_never_hides_which_side_of_the_limit_a_peak_is(tronc, form, mem, shown):
    write_services(tronc, shop={"etl": job("0 4 * * *", {name: action(60, mem=mem) for name in "ab"})})
    text = schedule(tronc, form=form)
    assert f" {shown}" in text
    assert ("need 64.002Gi memory at once, but its nodes have 64Gi" in text) == (mem == 32769)


def test_a_chart_is_one_tab_stop_and_the_keys_move_in_it(page, browser):
    browser.open(page)
    stops = []
    for _ in range(4):
        browser.press("Tab")
        stops.append(browser.focused("one.ariaLabel ?? one.localName"))
    assert stops == ["pool default, cpu", "summary", "pool default, memory", "summary"]

    browser.open(page).press("Tab")
    for key, title in [
        ("ArrowRight", "17 of 16 on Tue 3 Mar 2026 04:48"),
        ("ArrowRight", EVENING),
        ("End", "2 of 16 on Mon 9 Mar 2026 20:48"),
        ("ArrowRight", "2 of 16 on Mon 9 Mar 2026 20:48"),
        ("ArrowLeft", "2 of 16 on Mon 9 Mar 2026 20:00"),
        ("Escape", PEAK),
    ]:
        browser.press(key)
        assert browser.texts(TITLE) == [browser.focused("one.ariaValueText")] == [title]


def test_on_a_phone_a_tap_chooses_the_nearest_bar(page, browser):
    browser.open(page, width=PHONE)
    assert browser.page_width() == PHONE
    assert min(box["height"] for box in browser.boxes(".steps button")) >= 44
    browser.tap(".chart", across=17 / 168)  # Nothing runs then, four hours before the evening's job.
    assert (browser.texts(TITLE), browser.texts(CELLS)) == ([EVENING], [MARKUP + ".late.run", "2"])
    assert browser.texts("img") == []
    for button, title in [("ArrowRight", "2 of 16 on Tue 3 Mar 2026 20:48"), ("ArrowLeft", EVENING), ("Escape", PEAK)]:
        browser.tap(f".steps [value={button}]")
        assert browser.texts(TITLE) == [title]


def test_the_mark_stands_over_the_peak(tronc, browser):
    write_services(tronc, shop={"daily": job("0 4 * * *"), "friday": job("0 12 * * 5", {"run": action(10, cpus=8)})})
    browser.open(schedule(tronc, *WEEK), width=PHONE)
    bar, mark = browser.boxes(".chart i[title^='8 of']")[0], browser.boxes(".peak")[0]
    assert bar["x"] + bar["width"] / 2 == pytest.approx(mark["x"] + mark["width"] / 2, abs=1)


@pytest.mark.parametrize("scripts", [True, False])
def test_the_rest_of_a_peak_opens_and_equals_the_json(ten, page, browser, scripts):
    peak = json.loads(schedule(ten, *WEEK, form="json"))["pools"][0]["peaks"]["cpu"]
    browser.open(page, scripts=scripts).tab_to("summary")
    assert (browser.focused("one.textContent"), len(browser.texts(CELLS))) == ("3 more, with 3", 12)
    browser.press("Enter")
    assert browser.texts(CELLS) == [str(one[key]) for one in peak["actions"] for key in ("id", "amount")]
    assert bool(browser.texts(".steps")) == scripts


@pytest.mark.parametrize(
    "window, ticks",
    [
        (WEEK, ["Tue 3 Mar 2026", "Wed 4 Mar", "Thu 5 Mar", "Fri 6 Mar", "Sat 7 Mar", "Sun 8 Mar", "Mon 9 Mar"]),
        (["--from", "2026-12-31T13:07", "--to", "2027-01-01T13:07"], ["16:00 31 Dec 2026", "20:00", "00:00 1 Jan 2027", "04:00", "08:00", ""]),
        (["--from", "2026-03-04", "--to", "2026-04-04"], ["Mon 9 Mar 2026", "Mon 16 Mar", "Mon 23 Mar", "Mon 30 Mar"]),
        (["--from", "2026-10-20", "--to", "2027-02-20"], ["1 Nov 2026", "1 Dec", "1 Jan 2027", "1 Feb"]),
    ],
)
def test_ticks_fall_on_round_times_and_fit_a_phone(ten, browser, window, ticks):
    browser.open(schedule(ten, *window), width=PHONE)
    spans = ".demand:first-of-type .axis span"
    assert [" ".join(text.split()) for text in browser.each(spans, "one.innerText")] == ticks
    boxes = browser.boxes(spans)
    assert all(left["right"] <= right["left"] for left, right in zip(boxes, boxes[1:], strict=False))
    assert browser.page_width() == PHONE


def test_ticks_are_on_the_jobs_own_clock(tronc, browser):
    write_services(tronc, shop={"etl": job("0 0 * * *", time_zone="America/New_York")})
    browser.open(schedule(tronc, "--from", "2026-03-05T12:00"))  # The clocks change on the 8th.
    ticks, bars = (browser.boxes(f".demand:first-of-type {part}") for part in (".axis span", ".chart i"))
    assert [box["x"] for box in ticks] == pytest.approx([box["x"] for box in bars], abs=1.5)


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("forced", [False, True])
def test_bars_and_text_show_in_every_theme(page, browser, scheme, forced):
    browser.open(page, scheme=scheme, forced=forced)
    assert browser.least_contrast(".chart i", "background") >= 3
    assert browser.least_contrast("h1, p, td, pre, summary, .badge, .axis span, .limit span") >= 4.5
    (ink,) = browser.each("h1", "getComputedStyle(one).color")
    assert (int(re.findall(r"\d+", ink)[0]) > 128) == (scheme == "dark")


def test_the_page_needs_no_network(page):
    assert "default-src 'none'" in page
    assert not re.search(r"<[^>]*\b(src|href)=\"|url\(|@import", page)


def test_ten_thousand_actions(tronc, browser):
    steps = {f"a{n}": action(30, cpus=1) for n in range(100)}
    tronc.write({"shop/tron-prod.yaml": json.dumps({f"j{n}": job(f"0 {4 if n < 90 else 20} * * *", steps) for n in range(100)})})
    page = schedule(tronc, "--from", "2026-03-02", "--to", "2026-03-04")
    assert len(page) < 2_000_000
    browser.open(page, width=DESKTOP).press("Tab", "End", "Tab")
    assert browser.focused("one.textContent") == "994 more, with 994"
    browser.press("Enter")
    assert len(set(browser.texts(CELLS)[::2])) == 1000

    browser.open(page, width=PHONE).tap(".chart", across=0.1)
    assert browser.texts(".demand:first-of-type summary") == ["8994 more, with 8994"]
    assert browser.page_width() == PHONE
