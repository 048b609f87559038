// MathJax cannot break a fraction or a bracket, so an equation that is too wide is made smaller.

const LEAST_SCALE = 0.6;

function fit(panel) {
  const lines = [...panel.querySelectorAll(".sb-maths .widget-htmlmath-content > div")];
  for (const line of lines) line.style.zoom = "";
  const scales = lines.map(({ clientWidth: room, scrollWidth: width }) =>
    width > room ? Math.max(LEAST_SCALE, (0.98 * room) / width) : "",
  );
  lines.forEach((line, at) => (line.style.zoom = scales[at]));
}

export default {
  render({ el }) {
    let request = 0;
    function fitSoon() {
      cancelAnimationFrame(request);
      request = requestAnimationFrame(() => el.isConnected && fit(el.closest(".sb-panel")));
    }
    const changes = new MutationObserver(fitSoon);
    // The panel is known only once this element is on the page, which gives it a size.
    const resizes = new ResizeObserver(() => {
      if (!el.isConnected) return;
      changes.observe(el.closest(".sb-panel"), { childList: true, subtree: true });
      fitSoon();
    });
    resizes.observe(el);
    document.fonts.addEventListener("loadingdone", fitSoon);
    return () => {
      cancelAnimationFrame(request);
      changes.disconnect();
      resizes.disconnect();
      document.fonts.removeEventListener("loadingdone", fitSoon);
    };
  },
};
