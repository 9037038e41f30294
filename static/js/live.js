// Parts of a page that htmx refreshes must not change under the user's hand. htmx gives the focus back by id.

let pressed = false;
let edited = null; // The control whose new value has not been sent yet.

document.addEventListener("pointerdown", () => (pressed = true));
for (const name of ["pointerup", "pointercancel", "contextmenu"]) {
  document.addEventListener(name, () => (pressed = false));
}
document.addEventListener("input", ({ target }) => (edited = target));
document.addEventListener("focusout", () => (edited = null));
document.addEventListener("htmx:beforeRequest", ({ detail }) => {
  if (detail.requestConfig.verb === "post" || [edited, edited?.form].includes(detail.elt)) edited = null;
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { target, requestConfig, xhr } = detail;
  const polled = requestConfig.elt.matches("[hx-trigger^=every]");
  if (xhr.status === 404) location.reload();
  if (target.contains(edited) || (polled && (pressed || target.querySelector(".menu[open]")))) {
    detail.shouldSwap = false;
  }
});

// A disclosure that the user has opened stays open.
const opened = new Set();
document.addEventListener("toggle", ({ target }) => target.id && opened[target.open ? "add" : "delete"](target.id), true);
document.addEventListener("htmx:afterSwap", () => {
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status) document.getElementById("offline").hidden = detail.xhr.status < 500;
});
document.addEventListener("htmx:sendError", () => (document.getElementById("offline").hidden = false));
