// A form with data-upload sends its file as soon as one is chosen or dropped on the page, and shows progress.
// The server answers with JSON: {next: address to go to} or {error: what to change}.

const form = document.querySelector("form[data-upload]");

function send(file) {
  const status = form.querySelector("[data-status]");
  const bar = status.querySelector("progress");
  const problem = form.querySelector("[data-problem]");
  if (!status.hidden) return;

  function fail(message) {
    status.hidden = true;
    problem.hidden = false;
    problem.textContent = message;
    form.elements.file.value = "";
  }

  if (file.size > Number(form.dataset.mostBytes)) return fail(`${file.name} ${form.dataset.tooLarge}`);
  const fields = new FormData(form);
  fields.set("file", file);
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.setRequestHeader("Accept", "application/json");
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => {
    bar.value = loaded / total;
    status.querySelector("span").textContent =
      loaded < total ? `Uploading ${file.name}: ${Math.floor(bar.value * 100)}%` : `Reading ${file.name}…`;
  };
  request.onloadend = () => {
    status.hidden = true;
    if (request.response?.next) location.assign(request.response.next);
    else fail(request.response?.error ?? `${file.name} could not be uploaded. Reload the page and try again.`);
  };
  bar.value = 0;
  problem.hidden = true;
  status.hidden = false;
  request.send(fields);
}

if (form) {
  const zone = form.querySelector(".dropzone");
  const input = form.elements.file;
  input.addEventListener("change", () => input.files.length && send(input.files[0]));
  // The whole page takes the drop: a near miss would otherwise make the browser open the file.
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name === "drop") send(event.dataTransfer.files[0]);
    });
  }
}
