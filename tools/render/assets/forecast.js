// Shows who makes a bar, beside its chart.
document.addEventListener("click", ({target}) => {
  if (!target.matches(".chart button")) return;
  const demand = target.closest(".demand");
  demand.querySelector(".chosen")?.classList.remove("chosen");
  target.classList.add("chosen");
  demand.querySelector(".holders h3").textContent = target.title;
  const table = demand.querySelector(".holders table");
  table.replaceChildren();
  for (const cells of JSON.parse(target.dataset.holders)) {
    const row = table.insertRow();
    for (const text of cells) row.insertCell().textContent = text;
  }
});
