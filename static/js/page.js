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

// data-submit: a control that sends its form as soon as it changes.
document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
});

// A part that refreshes itself must not close a menu under the user's hand. htmx gives the focus back by id.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.querySelector(".menu[open]")) detail.shouldSwap = false;
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  document.getElementById("offline").hidden = detail.xhr.status > 0 && detail.xhr.status < 500;
});

// When the session has ended, the answer is the sign-in page, which must not be put inside this one.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const answered = new URL(detail.xhr.responseURL);
  if (detail.xhr.status === 404 || answered.searchParams.has("next")) {
    detail.shouldSwap = false;
    location.reload();
  }
});
