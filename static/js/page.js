// Small behaviours that every page shares. Markup asks for them by class or data attribute.

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}

document.addEventListener("click", (event) => closeMenus(event.target.closest(".menu")));
document.addEventListener("focusin", (event) => closeMenus(event.target.closest(".menu")));
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  document.querySelector(".menu[open] > summary")?.focus();
  closeMenus();
});

// data-when="name=a b": shown only while the form's control `name` has one of those values.
function showChosen() {
  for (const part of document.querySelectorAll("[data-when]")) {
    const [name, values] = part.dataset.when.split("=");
    const control = part.closest("form").elements[name];
    const value = control.type === "checkbox" ? (control.checked ? "on" : "off") : control.value;
    part.hidden = !values.split(" ").includes(value);
  }
}

document.addEventListener("change", showChosen);
document.addEventListener("htmx:load", showChosen);
showChosen();

// data-mirror="id": a slider and a number box that show the same value.
document.addEventListener("input", ({ target }) => {
  if (target.dataset.mirror) document.getElementById(target.dataset.mirror).value = target.value;
});

// The current tab may lie beyond the edge of a phone's screen.
const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - tab.parentElement.clientWidth / 2;

// data-once: a form that makes something, and would make it twice on a double click.
document.addEventListener("submit", ({ target, submitter }) => {
  if (target.matches("[data-once]")) submitter.disabled = true;
});

// data-until-edited: figures that hold for the saved settings only.
document.addEventListener("input", () => document.querySelector("[data-until-edited]")?.remove());
