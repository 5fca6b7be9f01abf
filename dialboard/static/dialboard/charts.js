// Draws the server's figures in the page's own colours. A trace's `meta` is its place in the palette.
const SERIES = 6;

// Returns what a colour variable of the style sheet comes to in the present theme.
function colourOf(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const colour = getComputedStyle(probe).color;
  probe.remove();
  return colour;
}

function colourTrace(trace) {
  const color = colourOf(`series-${trace.meta % SERIES}`);
  trace.marker = { ...trace.marker, color };
  if (trace.type === "scatter") trace.line = { ...trace.line, color, width: 2 };
  if (trace.type === "heatmap") trace.colorscale = [[0, colourOf("card")], [1, color]];
  if (trace.error_x) trace.error_x.color = color;
  if (trace.error_y) trace.error_y.color = color;
}

function themedLayout(layout) {
  const ink = colourOf("ink");
  const faint = colourOf("faint");
  const line = colourOf("line");
  const card = colourOf("card");
  const axis = { gridcolor: line, zerolinecolor: line, fixedrange: true, automargin: true };
  for (const label of layout.annotations ?? []) {
    label.font = { color: ink };
  }
  for (const band of layout.shapes ?? []) {
    band.fillcolor ??= colourOf("tint");
  }
  return {
    ...layout,
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: faint },
    paper_bgcolor: card,
    plot_bgcolor: card,
    margin: { l: 8, r: 18, t: 6, b: 28 },
    xaxis: { ...axis, showgrid: layout.xaxis.type !== "category", tickangle: 0, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
    legend: { orientation: "h", y: layout.xaxis.title ? -0.22 : -0.16, yanchor: "top" },
    hoverlabel: { bgcolor: card, bordercolor: faint, font: { color: ink } },
    hovermode: "closest",
    // In any other mode Plotly takes a swipe for itself, and the page doesn't scroll under a finger.
    dragmode: false,
  };
}

function draw(figure) {
  const { data, layout } = JSON.parse(figure.querySelector("script").textContent);
  data.forEach(colourTrace);
  const config = { responsive: true, displayModeBar: false, showSendToCloud: false };
  const plot = figure.querySelector(".plot");
  // When the window is resized, Plotly takes its height from this element, which would otherwise have none.
  plot.style.height = `${layout.height}px`;
  return Plotly.react(plot, { data, layout: themedLayout(layout), config });
}

function drawAll() {
  const figures = [...document.querySelectorAll("[data-chart]")];
  return Promise.all(figures.map(draw));
}

function openRunsBehindPoint(event) {
  const address = event.points[0].customdata;
  if (address) location.assign(address);
}

drawAll().then((plots) => {
  for (const plot of plots) {
    plot.on("plotly_click", openRunsBehindPoint);
  }
});
document.addEventListener("themechange", drawAll);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
