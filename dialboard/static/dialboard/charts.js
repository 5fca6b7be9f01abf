// Draws the server's figures in the page's own colours. A trace's `meta` is its place in the palette.
const SERIES = 6;

function resolve(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const colour = getComputedStyle(probe).color;
  probe.remove();
  return colour;
}

function themed({ data, layout }) {
  const [ink, faint, line, card] = ["ink", "faint", "line", "card"].map(resolve);
  const axis = { gridcolor: line, zerolinecolor: line, fixedrange: true, automargin: true };
  for (const trace of data) {
    const color = resolve(`series-${trace.meta % SERIES}`);
    trace.marker = { ...trace.marker, color };
    if (trace.type === "scatter") trace.line = { ...trace.line, color, width: 2 };
    if (trace.type === "heatmap") {
      trace.colorscale = [[0, card], [1, color]];
    }
    for (const bar of [trace.error_x, trace.error_y]) if (bar) bar.color = color;
  }
  for (const label of layout.annotations ?? []) label.font = { color: ink };
  return {
    data,
    layout: {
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
    },
    config: { responsive: true, displayModeBar: false, showSendToCloud: false },
  };
}

function drawAll() {
  return Promise.all(
    [...document.querySelectorAll("[data-chart]")].map((figure) =>
      Plotly.react(figure.querySelector(".plot"), themed(JSON.parse(figure.querySelector("script").textContent))),
    ),
  );
}

drawAll().then((plots) => {
  for (const plot of plots) {
    plot.on("plotly_click", ({ points: [point] }) => point.customdata && location.assign(point.customdata));
  }
});
document.addEventListener("themechange", drawAll);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
