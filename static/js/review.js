// The review screen. The server keeps a few pairs ahead of the reviewer, so the next one shows before an answer
// has been saved. Requests go one at a time, which keeps answers and undos in the order that they were given.

const form = document.getElementById("review");
const part = (name) => form.querySelector(`[data-${name}]`);
const [verdicts, undoButton] = [form.elements.verdict, form.elements.undo];
const note = form.elements.note;
const ASK_AGAIN_MS = { waiting: 700, taken: 4000 };
// Nobody reads a pair faster. A double tap on a touch screen doesn't always count as a double click.
const MIN_SHOWN_MS = 300;

let cards = []; // The first is on the screen.
const unsaved = new Set(); // Cards whose answers are on their way.
const lastAnswered = []; // Undo brings back a card as it was. The server knows only its first two rows.
let pile = { remaining: 0, updating: true };
let answered = 0;
let undoing = false;
let requests = Promise.resolve();
let sent = 0; // Numbers the requests, so that the server can tell a second Undo from a repeat of the first.
let shown, timer, restTimer;

const among = (others, card) => others.some(({ one, other }) => one === card.one && other === card.other);

function body(fields = {}) {
  return new URLSearchParams({ csrfmiddlewaretoken: form.elements.csrfmiddlewaretoken.value, ...fields });
}

async function post(fields) {
  // An expired sign-in answers with a redirect, which must not pass for success.
  const request = { method: "POST", body: body(fields), headers: { Accept: "application/json" }, redirect: "error" };
  const reply = await fetch(form.action, request)
    .then((response) => response.json())
    .catch(() => ({ error: "The server isn’t answering, or you were signed out. Reload the page." }));
  if (reply.error) throw new Error(reply.error);
  return reply;
}

function send(fields, card) {
  requests = requests.then(async () => {
    try {
      const reply = await post({ ...fields, request: (sent += 1) });
      if (reply.leave) {
        unsaved.delete(card);
        return location.assign(form.dataset.job);
      }
      pile = reply;
      if ("undo" in fields) tookBack(reply.undone);
      // A waiting pair that is no longer served has been decided by an earlier answer.
      cards = cards.filter((each, place) => !place || each.back || among(reply.cards, each));
      cards.push(...reply.cards.filter((each) => !among([...cards, ...unsaved], each)));
    } catch (error) {
      if (card) {
        cards.unshift({ ...card, back: true });
        answered -= 1;
        note.value = fields.note;
      }
      part("last").textContent = "";
      part("problem").textContent = `${card ? "This answer was not saved. " : ""}${error.message}`;
      part("problem").hidden = false;
    }
    unsaved.delete(card);
    if ("undo" in fields) undoing = false;
    draw();
  });
}

function tookBack(card) {
  part("last").textContent = card ? "Took back your answer to this question." : "There is no answer to take back.";
  if (!card) return;
  const whole = lastAnswered.findLast((each) => among([card], each)) ?? card;
  cards = [{ ...whole, back: true }, ...cards.filter((each) => !among([card], each))];
  answered = Math.max(answered - 1, 0);
}

function restButtons() {
  const buttons = [...verdicts, undoButton];
  for (const button of buttons) button.ariaDisabled = "true";
  clearTimeout(restTimer);
  restTimer = setTimeout(() => buttons.forEach((button) => (button.ariaDisabled = null)), MIN_SHOWN_MS);
}

function draw() {
  const left = Math.max(pile.remaining - unsaved.size, cards.length);
  const state = cards.length ? "pair" : unsaved.size || pile.updating ? "waiting" : left ? "taken" : "done";
  for (const panel of form.querySelectorAll("[data-state]")) panel.hidden = panel.dataset.state !== state;
  if (cards[0] !== shown) {
    shown = cards[0];
    form.querySelector("[data-state=pair]").innerHTML = shown?.html ?? "";
    restButtons();
  }
  for (const button of verdicts) button.disabled = !shown;
  part("count").textContent = `${answered.toLocaleString("en")} answered, ${left.toLocaleString("en")} left`;
  form.querySelector("progress").value = answered / (answered + left || 1);
  clearTimeout(timer);
  if (state in ASK_AGAIN_MS && !unsaved.size) timer = setTimeout(() => send({}), ASK_AGAIN_MS[state]);
}

function press(button) {
  // Until the undone pair is back, an answer would land on the wrong one.
  if (button.disabled || (undoing && button !== undoButton)) return;
  part("problem").hidden = true;
  if (button === undoButton) {
    undoing = true;
    restButtons();
    return send({ undo: "" });
  }
  const card = cards.shift();
  const verdict = button.value;
  part("last").textContent = `You answered “${verdict}” for ${part("pair").dataset.pair}.`;
  unsaved.add(card);
  answered += 1;
  const { one, other, with_one, with_other } = card;
  send({ one, other, with_one, with_other, verdict, note: note.value }, card);
  lastAnswered.push(card);
  note.value = "";
  draw();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!event.submitter.ariaDisabled) press(event.submitter);
});

document.addEventListener("keydown", (event) => {
  if (event.target === note) {
    // Enter would press the form's first button, which is Same.
    if (event.key === "Enter") event.preventDefault();
    if (event.key === "Enter" || event.key === "Escape") note.blur();
    return;
  }
  const key = event.key.toUpperCase();
  if (key === "N" && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    return note.focus();
  }
  // A held key would answer pairs unseen, and Ctrl-S and Ctrl-D belong to the browser.
  if (event.repeat || event.altKey || ((event.ctrlKey || event.metaKey) && key !== "Z")) return;
  const button = [...verdicts, undoButton].find((each) => each.getAttribute("aria-keyshortcuts") === key);
  if (!button) return;
  event.preventDefault();
  press(button);
});

// Leaving waits for the answers that are still on their way.
document.addEventListener("click", (event) => {
  const way = event.target.closest("a:not([target]), [form=learn]");
  if (!way || !unsaved.size) return;
  event.preventDefault();
  requests.then(() => part("problem").hidden && way.click());
});
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
addEventListener("pagehide", () => navigator.sendBeacon(form.dataset.leave, body()));

for (const button of verdicts) button.disabled = true;
send({});
