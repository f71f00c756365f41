// Makes each chart a slider over its bars, and shows who makes the chosen one.
"use strict";
(() => {
  const LEAP = 12; // Bars, for Page Up and Page Down.
  const names = JSON.parse(document.currentScript.dataset.names);
  const placeOf = (element) => Number(element.style.getPropertyValue("--at"));

  function fill(table, rows) {
    const body = document.createElement("tbody");
    for (const cells of rows) {
      const row = body.appendChild(document.createElement("tr"));
      for (const text of cells) row.insertCell().textContent = text;
    }
    table.replaceChildren(body);
  }

  // A list is the text for the rest, then each load with the numbers of its holders.
  function showHolders(holders, title, list) {
    const [rest, ...loads] = list.split(";");
    const rows = loads.flatMap((part) => {
      const [load, ...numbers] = part.split(" ");
      return numbers.map((number) => [names[number], load]);
    });
    const [first, others] = holders.querySelectorAll("table");
    holders.querySelector("h4").textContent = title;
    holders.querySelector("summary").textContent = rest;
    holders.querySelector("details").hidden = rest === "";
    fill(first, rows.splice(0, Number(holders.dataset.first)));
    fill(others, rows);
  }

  // Only the times at which something runs have a bar, so no step lands on nothing.
  function enliven(chart) {
    const demand = chart.closest(".demand");
    const lists = chart.dataset.lists.split("|");
    const bars = [...chart.querySelectorAll("i")];
    const peak = bars.findIndex((bar) => placeOf(bar) === placeOf(chart));
    const buttons = demand.querySelectorAll(".steps button");
    const cursor = chart.appendChild(document.createElement("div"));
    const title = () => (chosen === peak ? "Peak: " : "") + bars[chosen].title;
    let chosen = peak;

    function targetOf(key) {
      const target = {
        ArrowLeft: chosen - 1, ArrowDown: chosen - 1, ArrowRight: chosen + 1, ArrowUp: chosen + 1,
        PageDown: chosen - LEAP, PageUp: chosen + LEAP, Home: 0, End: bars.length, Escape: peak,
      }[key];
      return Math.min(Math.max(target, 0), bars.length - 1);
    }

    function mark() {
      cursor.style.setProperty("--at", placeOf(bars[chosen]));
      chart.setAttribute("aria-valuenow", chosen);
      chart.setAttribute("aria-valuetext", title());
      for (const button of buttons) button.disabled = targetOf(button.value) === chosen;
    }

    function choose(index) {
      chosen = index;
      mark();
      showHolders(demand.querySelector(".holders"), title(), lists[bars[chosen].dataset.list]);
      chart.focus({preventScroll: true});
    }

    chart.addEventListener("keydown", (event) => {
      const target = targetOf(event.key);
      if (Number.isNaN(target) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      choose(target);
    });
    chart.addEventListener("click", ({clientX}) => {
      const distances = bars.map((bar) => {
        const {left, width} = bar.getBoundingClientRect();
        return Math.abs(left + width / 2 - clientX);
      });
      choose(distances.indexOf(Math.min(...distances)));
    });
    for (const button of buttons) button.addEventListener("click", () => choose(targetOf(button.value)));

    cursor.className = "cursor";
    chart.tabIndex = 0;
    chart.setAttribute("role", "slider");
    chart.setAttribute("aria-valuemin", 0);
    chart.setAttribute("aria-valuemax", bars.length - 1);
    demand.querySelector(".steps").hidden = false;
    document.getElementById("hint").hidden = false;
    mark();
  }

  document.querySelectorAll(".chart").forEach(enliven);
})();
