// Narrows the page to a team's or a search's actions. The filters are kept in the URL's fragment,
// as in "#team=ads&status=regression", so that a view can be sent to the team that it concerns.
"use strict";
(() => {
  const PAGE = 200; // Rows shown at a time: a browser is slow to lay out thousands.
  const NAMES = 3;
  const FILTERS = ["team", "service", "status", "cause", "name"];
  const byId = (id) => document.getElementById(id);
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];

  one(".totals").before(byId("controls").content);
  const everyone = {verdict: one(".verdict"), totals: one(".totals")};
  const teams = new Map(all("template[data-team]").map((team) => [team.dataset.team, team.content]));
  const rows = Array.from(byId("actions").tBodies[0].rows, (element) => ({
    element,
    name: element.cells[0].textContent,
    team: element.cells[1].textContent,
    service: element.cells[2].textContent,
    statuses: Array.from(element.cells[3].children, (badge) => badge.textContent),
    groups: element.dataset.groups.split(" "),
  }));
  // A cause, a change or a line at fault, with the count and the names that it has for everyone.
  const groups = all("[data-group]").map((element) => {
    const names = element.querySelector(":scope > td > .names");
    const count = element.querySelector(".count");
    return {element, number: element.dataset.group, count, names, allNames: names?.textContent};
  });
  let limit = PAGE;
  let matches = [];

  const chosen = () =>
    FILTERS.map((name) => [name, byId(name).value.trim()]).filter(([, value]) => value !== "");
  const sorted = (values) => [...new Set(values)].sort();

  function setOptions(name, values) {
    byId(name).replaceChildren(new Option("All", ""));
    for (const value of values) byId(name).add(new Option(value, value));
  }

  function listServices(team) {
    setOptions("service", sorted(rows.filter((row) => !team || row.team === team).map((row) => row.service)));
  }

  function showTotals(team, narrowed) {
    const own = teams.get(team)?.cloneNode(true);
    one(".verdict").replaceWith(own?.querySelector(".verdict") ?? everyone.verdict);
    one(".totals").replaceWith(own?.querySelector(".totals") ?? everyone.totals);
    everyone.verdict.hidden = everyone.totals.hidden = Boolean(team) && !own;
    const overall = Array.from(everyone.verdict.children, (badge) => badge.textContent).join(" · ");
    const whose = own ? `The totals are those of the team ${team}.` : `No action of the team ${team} was compared.`;
    byId("whose").textContent = team ? `${whose} For all teams: ${overall}.` : "The totals are those of all teams.";
    byId("whose").hidden = !narrowed;
  }

  function showGroups(members, narrowed) {
    const byNumber = new Map(groups.map((group) => [group.number, []]));
    for (const row of members) for (const number of row.groups) byNumber.get(number)?.push(row.name);
    for (const {element, number, count, names, allNames} of groups) {
      const found = byNumber.get(number);
      const more = found.length > NAMES ? ` and ${found.length - NAMES} more` : "";
      element.hidden = found.length === 0;
      if (names) names.textContent = narrowed ? found.slice(0, NAMES).join(", ") + more : allNames;
      if (count) count.textContent = found.length;
      if (count?.nextSibling?.nodeType === Node.TEXT_NODE) {
        count.nextSibling.textContent = found.length === 1 ? " action" : " actions";
      }
    }
    for (const section of all(".grouped")) {
      section.hidden = !section.querySelector(":scope > .filtered, [data-group]:not([hidden])");
    }
    document.body.classList.toggle("narrowed", narrowed);
  }

  function showRows(newLimit) {
    limit = newLimit;
    const shown = new Set(matches.slice(0, limit));
    for (const row of rows) row.element.hidden = !shown.has(row);
    const words = chosen().map(([name, value]) => ` ${name} “${byId(name).selectedOptions?.[0].text ?? value}”`);
    const cut = matches.length > limit ? `; the first ${limit} are shown` : "";
    byId("shown").textContent = `${matches.length} of ${rows.length} match${words.join(",")}${cut}`;
    byId("jump").textContent = `List ${matches.length} of ${rows.length} actions`;
    byId("more").hidden = matches.length <= limit;
  }

  function show() {
    const {team, service, status, cause, name} = Object.fromEntries(chosen());
    const members = rows.filter((row) =>
      (!team || row.team === team) && (!service || row.service === service) &&
      (!status || row.statuses.includes(status)) &&
      (!name || row.name.toLowerCase().includes(name.toLowerCase())));
    // A cause narrows only the table, so that the other causes stay to be chosen.
    matches = members.filter((row) => !cause || row.groups.includes(cause));
    const narrowed = Boolean(team || service || status || name);
    showTotals(team, narrowed);
    showGroups(members, narrowed);
    showRows(PAGE);
  }

  function update(step = "replaceState") {
    show();
    history[step](null, "", `#${new URLSearchParams(chosen())}`);
  }

  function readFragment() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    listServices(wanted.get("team"));
    for (const name of FILTERS) {
      const control = byId(name);
      const value = wanted.get(name) ?? "";
      control.value = value;
      // A link for a team that has no rows must show none, rather than everyone's.
      if (control.value !== value) control.add?.(new Option(value, value, false, true));
    }
    show();
  }

  function changeTeam() {
    const service = byId("service").value;
    listServices(byId("team").value);
    byId("service").value = service;
    if (byId("service").selectedIndex < 0) byId("service").value = "";
  }

  function goToTable() {
    byId("shown").focus({preventScroll: true});
    byId("actions").closest("section").scrollIntoView();
  }

  setOptions("team", teams.keys());
  setOptions("status", sorted(rows.flatMap((row) => row.statuses)));
  byId("team").addEventListener("change", changeTeam);
  for (const name of FILTERS) byId(name).addEventListener(name === "name" ? "input" : "change", () => update());
  byId("name").addEventListener("keydown", ({key}) => {
    if (key === "Enter") goToTable();
  });
  for (const button of all(".cause > button")) {
    button.addEventListener("click", () => {
      byId("cause").value = button.closest("[data-group]").dataset.group;
      update("pushState");
      goToTable();
    });
  }
  byId("jump").addEventListener("click", goToTable);
  byId("back").addEventListener("click", () => {
    byId("team").focus({preventScroll: true});
    scrollTo(0, 0);
  });
  byId("clear").addEventListener("click", () => {
    history.pushState(null, "", "#");
    readFragment();
  });
  byId("more").addEventListener("click", () => {
    const first = matches[limit].element;
    showRows(limit * 2);
    first.tabIndex = -1;
    first.focus();
  });
  addEventListener("hashchange", readFragment);
  readFragment();
  byId("view").hidden = false;
  byId("actions").classList.add("paged");
})();
