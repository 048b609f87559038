// Fetches plotly.js from the kernel, once per page however many plots there are.

const ASK_AGAIN_MS = 5000;

function pageLoader() {
  if (!globalThis.sbvizPlotly) {
    const loader = (globalThis.sbvizPlotly = { lastAsked: -Infinity, arrived: false });
    loader.ready = new Promise((resolve) => (loader.resolve = resolve));
  }
  return globalThis.sbvizPlotly;
}

export function loadPlotly(model) {
  const loader = pageLoader();

  async function receive(message, buffers) {
    if (message.kind !== "plotly" || loader.arrived) return;
    loader.arrived = true;
    const url = URL.createObjectURL(new Blob(buffers, { type: "text/javascript" }));
    await import(url);
    URL.revokeObjectURL(url);
    loader.resolve(globalThis.Plotly);
  }

  // Each view asks at most once, and waits its turn, in case an earlier one was closed unanswered.
  function ask() {
    if (loader.arrived) return;
    if (performance.now() - loader.lastAsked < ASK_AGAIN_MS) return setTimeout(ask, 500);
    loader.lastAsked = performance.now();
    model.on("msg:custom", receive);
    model.send({ kind: "plotly" });
  }

  ask();
  return loader.ready;
}
