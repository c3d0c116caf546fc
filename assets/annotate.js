/* Drags a point on Annotate. Plotly's own drag of a shape ignores under 8 pixels on either axis. */
(() => {
  const REACH = 12; // screen pixels from a point within which it is picked up
  let drag = null;

  document.addEventListener("pointerdown", (event) => {
    const plot = event.target.closest?.("#annotate-picture .js-plotly-plot");
    if (!plot || event.button) return;
    const [nearest] = [...plot.querySelectorAll(".shapelayer path[data-index]")]
      .map((path) => {
        const { x, y, width, height } = path.getBoundingClientRect();
        return { path, away: Math.hypot(x + width / 2 - event.clientX, y + height / 2 - event.clientY) };
      })
      .sort((a, b) => a.away - b.away);
    const { film } = window.calvaria.json(plot.closest("#annotate-review"), "given");
    if (nearest?.away <= REACH) drag = { film, layout: plot._fullLayout, plot, path: nearest.path, x: event.clientX, y: event.clientY };
  }, true);

  /* Plotly would start to zoom on these. */
  for (const type of ["mousedown", "touchstart"])
    document.addEventListener(type, (event) => {
      if (!drag) return;
      event.stopPropagation();
      event.preventDefault();
    }, { capture: true, passive: false });

  document.addEventListener("pointermove", (event) =>
    drag?.path.setAttribute("transform", `translate(${event.clientX - drag.x} ${event.clientY - drag.y})`));

  document.addEventListener("pointercancel", () => {
    drag?.path.removeAttribute("transform");
    drag = null;
  });

  document.addEventListener("pointerup", (event) => {
    if (!drag) return;
    const { film, layout: { xaxis, yaxis, shapes }, plot, path } = drag; // as it began: another image may have come since
    const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
    drag = null;
    if (!right && !down) return;
    const point = Number(path.dataset.index);
    const x = xaxis.p2l(xaxis.l2p(shapes[point].xanchor) + right);
    const y = yaxis.p2l(yaxis.l2p(shapes[point].yanchor) + down);
    window.calvaria.act("start", { film, point: String(point), at: [x, y] }, plot);
  });
})();
