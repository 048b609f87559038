// Draws plotly figures in the page's theme and at their container's size.

const PLOT_CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  modeBarButtonsToRemove: ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
};

// The stylesheet defines --sb-swap-<light colour> only in a dark page.
function inPageTheme(figureJson) {
  const style = getComputedStyle(document.body);
  const swap = (value) => {
    if (Array.isArray(value)) return value.map(swap);
    if (typeof value !== "string" || !/^#[0-9a-f]{6}$/.test(value)) return value;
    return style.getPropertyValue(`--sb-swap-${value.slice(1)}`).trim() || value;
  };
  return JSON.parse(figureJson, (key, value) => (key.includes("color") ? swap(value) : value));
}

function watchTheme(onChange) {
  const observer = new MutationObserver(onChange);
  observer.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  const preference = matchMedia("(prefers-color-scheme: dark)");
  preference.addEventListener("change", onChange);
  return () => {
    observer.disconnect();
    preference.removeEventListener("change", onChange);
  };
}

// Fills `container`, which needs a height. Returns {show(figure or its JSON), destroy()}.
export function mountPlot(container, Plotly, { onClick } = {}) {
  const frame = container.appendChild(document.createElement("div"));
  frame.className = "sb-plot";
  const plot = frame.appendChild(document.createElement("div"));
  let figureJson = null;
  let request = 0;
  let listening = false;

  function draw() {
    request = 0;
    const { clientWidth: width, clientHeight: height } = frame;
    if (!width || !height) {
      // Observing anew reports its return, even if it is hidden for less than a frame.
      resizes.unobserve(frame);
      return resizes.observe(frame);
    }
    if (!figureJson) return;
    const { data, layout } = inPageTheme(figureJson);
    Plotly.react(plot, data, { ...layout, width, height }, PLOT_CONFIG);
    if (onClick && !listening) {
      listening = true;
      plot.on("plotly_click", ({ points: [{ curveNumber, pointNumber, x, y, customdata }] }) =>
        onClick({ trace: curveNumber, point: pointNumber, x, y, custom: customdata ?? null }),
      );
    }
  }

  // Figures that arrive faster than the screen refreshes are skipped.
  const drawSoon = () => (request ||= requestAnimationFrame(draw));
  const resizes = new ResizeObserver(() => frame.clientWidth && frame.clientHeight && drawSoon());
  resizes.observe(frame);
  const stopWatchingTheme = watchTheme(drawSoon);

  return {
    show(figure) {
      figureJson = typeof figure === "string" ? figure : JSON.stringify(figure);
      drawSoon();
    },
    destroy() {
      cancelAnimationFrame(request);
      resizes.disconnect();
      stopWatchingTheme();
      Plotly.purge(plot);
      frame.remove();
    },
  };
}
