// Filters the table of actions. The filters are kept in the URL's fragment, as in
// "#team=ads&status=regression", so that a view can be sent to the team that it concerns.
"use strict";
(() => {
  const PAGE = 200; // Rows shown at a time: a browser is slow to lay out thousands.
  const FILTERS = ["team", "service", "status", "cause"];
  const byId = (id) => document.getElementById(id);
  const rows = Array.from(byId("actions").tBodies[0].rows, (element) => ({
    element,
    team: [element.cells[1].textContent],
    service: [element.cells[2].textContent],
    status: Array.from(element.cells[3].children, (badge) => badge.textContent),
    cause: element.dataset.causes.split(" "),
  }));
  let limit = PAGE;

  const chosen = () =>
    FILTERS.map((name) => [name, byId(name).value]).filter(([, value]) => value !== "");

  function show(newLimit) {
    limit = newLimit;
    const filters = chosen();
    let matches = 0;
    for (const row of rows) {
      const match = filters.every(([name, value]) => row[name].includes(value));
      if (match) matches += 1;
      row.element.hidden = !match || matches > limit;
    }
    const cut = matches > limit ? `; the first ${limit} are shown` : "";
    byId("shown").textContent = `${matches} of ${rows.length} match${cut}`;
    byId("more").hidden = matches <= limit;
  }

  function readFragment() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    for (const name of FILTERS) {
      const select = byId(name);
      const value = wanted.get(name) ?? "";
      select.value = value;
      // A link for a team that has no rows must show none, rather than everyone's.
      if (select.value !== value) select.add(new Option(value, value, false, true));
    }
    show(PAGE);
  }

  for (const name of FILTERS) {
    // The page comes with the options for the causes.
    const values = name === "cause" ? [] : [...new Set(rows.flatMap((row) => row[name]))].sort();
    for (const value of values) byId(name).add(new Option(value, value));
    byId(name).addEventListener("change", () => {
      history.replaceState(null, "", `#${new URLSearchParams(chosen())}`);
      show(PAGE);
    });
  }
  for (const button of document.querySelectorAll("button[data-cause]")) {
    button.addEventListener("click", () => {
      history.replaceState(null, "", `#cause=${button.dataset.cause}`);
      readFragment();
      byId("actions").closest("section").scrollIntoView();
    });
  }
  byId("more").addEventListener("click", () => show(limit * 2));
  addEventListener("hashchange", readFragment);
  readFragment();
  byId("actions").classList.add("filtered");
})();
