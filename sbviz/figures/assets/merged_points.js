// Plotly styles an element for each point, which is most of the cost of a redraw. Here it draws one
// point of a large trace, whose outline then becomes that of them all. Hover, clicks and the legend
// are still plotly's own.

const MANY_POINTS = 50;
const OUTLINES = {
  circle: (r) => `m${r},0a${r},${r} 0 1 0 ${-2 * r},0a${r},${r} 0 1 0 ${2 * r},0z`,
  square: (r) => `m${r},${r}h${-2 * r}v${-2 * r}h${2 * r}z`,
  diamond: (r) => `m${1.3 * r},0l${-1.3 * r},${1.3 * r} ${-1.3 * r},${-1.3 * r} ${1.3 * r},${-1.3 * r}z`,
};

// See-through points would no longer darken where they overlap, so they are left alone.
function canMerge({ mode, x, marker = {} }) {
  const { symbol = "circle", size, color, opacity = 1 } = marker;
  const isUniform = typeof size === "number" && typeof color === "string" && opacity === 1;
  return mode === "markers" && x?.length > MANY_POINTS && isUniform && symbol in OUTLINES;
}

function mergePoints(plot) {
  for (const group of plot.querySelectorAll(".scatterlayer .trace")) {
    const points = group.__data__;
    const { trace } = points[0];
    const drawn = group.querySelector(".point");
    if (!drawn || !canMerge(trace)) continue;
    const [xAxis, yAxis] = [trace.xaxis, trace.yaxis].map(
      (id) => plot._fullLayout[`${id[0]}axis${id.slice(1)}`],
    );
    const outline = OUTLINES[trace.marker.symbol](trace.marker.size / 2);
    const places = points.map(({ x, y }) => [xAxis.c2p(x), yAxis.c2p(y)]);
    const shown = places.filter((place) => place.every(Number.isFinite));
    drawn.setAttribute("d", shown.map((place) => `M${place}${outline}`).join(""));
    drawn.removeAttribute("transform");
  }
}

// Stands in for Plotly in one call of mountPlot.
export function withMergedPoints(Plotly) {
  let isListening = false;
  const thinned = (trace) =>
    canMerge(trace) ? { ...trace, marker: { ...trace.marker, maxdisplayed: 1 } } : trace;
  return {
    ...Plotly,
    react(plot, data, layout, config) {
      const drawn = Plotly.react(plot, data.map(thinned), layout, config);
      if (!isListening) {
        isListening = true;
        plot.on("plotly_afterplot", () => mergePoints(plot));
        mergePoints(plot);
      }
      return drawn;
    },
  };
}
