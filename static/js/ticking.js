// Within [data-ticking], the box [data-all] ticks those marked [data-with-all], and unticks every one.

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-all]")) return;
  const which = target.checked ? "[data-with-all]" : "[type=checkbox]";
  for (const box of target.closest("[data-ticking]").querySelectorAll(which)) box.checked = target.checked;
});
