// <table data-sortable>: a table that is all on the page, which a click on a heading sorts.

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

// A cell's data-value, where it has one, is sorted in place of its text.
function valueOf(row, column) {
  const cell = row.cells[column];
  return (cell?.dataset.value ?? cell?.textContent ?? "").trim();
}

function compare(one, other) {
  const [a, b] = [one, other].map((text) => Number(text.replace(/[,%£$€]/g, "")));
  return Number.isNaN(a) || Number.isNaN(b) ? collator.compare(one, other) : a - b;
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const each of heading.parentElement.cells) each.removeAttribute("aria-sort");
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  for (const body of heading.closest("table").tBodies) {
    const rows = [...body.rows].map((row) => [valueOf(row, heading.cellIndex), row]);
    rows.sort(([one], [other]) => !one - !other || sign * compare(one, other));
    body.append(...rows.map(([, row]) => row));
  }
}

function addSorters() {
  for (const heading of document.querySelectorAll("[data-sortable] thead th:not(:has(.sorter, .visually-hidden))")) {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "sorter" });
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(heading));
    heading.append(button);
  }
}

document.addEventListener("htmx:load", addSorters);
addSorters();

// Empty filters stay out of the address.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.id !== "table-query") return;
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
