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
// With != for =, only while it has none of them.
function showChosen() {
  for (const part of document.querySelectorAll("[data-when]")) {
    const [, name, not, values] = part.dataset.when.match(/^(.*?)(!?)=(.*)$/);
    const control = part.closest("form").elements[name];
    const value = control.type === "checkbox" ? (control.checked ? "on" : "off") : control.value;
    part.hidden = values.split(" ").includes(value) === Boolean(not);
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

// The server carries out a repeated form once. But the second click of a double click, or a held Enter, can
// also land on the page or the pair that the first brought up, where it would press a button unseen.
function ignore(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

addEventListener("click", (event) => event.detail > 1 && event.target.closest("button, a") && ignore(event), true);
addEventListener(
  "keydown",
  (event) => event.repeat && event.key === "Enter" && !event.target.matches("textarea") && ignore(event),
  true,
);

// A page that Back brings out of the browser's memory is out of date, and its forms would count as repeats.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// data-until-edited: figures that hold for the saved settings only.
document.addEventListener("input", () => document.querySelector("[data-until-edited]")?.remove());
