// The button of accounts/copy.html.

const box = document.getElementById("to-copy");
const button = document.getElementById("copy");

box.addEventListener("focus", () => box.select());
button.addEventListener("click", () => {
  box.select();
  // navigator.clipboard is missing on a plain http address other than localhost.
  if (document.execCommand("copy")) button.textContent = "Copied";
});
