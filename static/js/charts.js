// Draws the figures that templates/parts/chart.html puts in the page, and redraws those that htmx replaces.

let plotly;

// plotly.js weighs several megabytes, so only a page with a chart loads it.
function loadPlotly() {
  plotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    Object.assign(script, { src: document.body.dataset.plotly, onload: resolve, onerror: reject });
    document.head.append(script);
  });
  return plotly;
}

async function draw(card) {
  await Promise.all([loadPlotly(), document.fonts.ready]);
  if (!card.isConnected) return;
  const chart = card.querySelector(".chart");
  const figures = JSON.parse(card.querySelector("script").textContent);
  const shown = Number(chart.dataset.shown ?? 0);
  card.querySelectorAll("[data-figure]").forEach((button, n) => (button.ariaPressed = n === shown));
  await Plotly.react(chart, figures[shown]);
}

function drawAll() {
  for (const card of document.querySelectorAll("[data-chart]:not([data-drawn])")) {
    if (card.closest("details:not([open])")) continue;
    card.dataset.drawn = "";
    draw(card);
  }
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-figure]")) return;
  const card = target.closest("[data-chart]");
  card.querySelector(".chart").dataset.shown = target.dataset.figure;
  draw(card);
});
document.addEventListener("htmx:afterSettle", drawAll);
document.addEventListener("toggle", drawAll, true);
drawAll();
