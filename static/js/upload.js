// A form with data-upload sends its file as soon as one is chosen or dropped on the page, and shows progress.
// The server answers with JSON: {next: address to go to} or {error: what to change}.

const form = document.querySelector("form[data-upload]");
let uploading = null; // The name of the file that is on its way.
let stored = false; // The server has the file, and the page that shows it is loading.

function tell(message, look) {
  const notice = form.querySelector("[data-problem]");
  notice.className = `notice ${look}`;
  notice.textContent = message;
  notice.hidden = !message;
}

function send(file) {
  const status = form.querySelector("[data-status]");
  const bar = status.querySelector("progress");
  if (uploading) return tell(`${file.name} was not sent, because ${uploading} is still being uploaded.`, "warning");

  function fail(message) {
    status.hidden = true;
    uploading = null;
    tell(message, "error");
    form.elements.file.value = "";
  }

  if (file.size > Number(form.dataset.maxBytes)) return fail(`${file.name} ${form.dataset.tooLarge}`);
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
    stored = Boolean(request.response?.next);
    if (stored) location.assign(request.response.next);
    else fail(request.response?.error ?? `${file.name} could not be uploaded. Reload the page and try again.`);
  };
  bar.value = 0;
  uploading = file.name;
  tell("", "error");
  status.hidden = false;
  request.send(fields);
}

if (form) {
  const zone = form.querySelector(".dropzone");
  const input = form.elements.file;
  input.addEventListener("change", () => input.files.length && send(input.files[0]));
  // Leaving the page would end the upload.
  document.addEventListener("submit", (event) => {
    if (!uploading) return;
    event.preventDefault();
    tell(`${uploading} is still being uploaded. Go on once its first rows show.`, "info");
  });
  addEventListener("beforeunload", (event) => uploading && !stored && event.preventDefault());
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
