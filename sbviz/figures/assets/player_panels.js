// The parts of the player that draw its trees, plot, tables and controls.
import { withMergedPoints } from "./merged_points.js";
import { mountPlot } from "./plot.js";
import { mountTree } from "./tree.js";

const POSE_HOLD_MS = 600;
const POSE_GLIDE_MS = 800;

export function addPart(parent, tag, className = "", properties = {}) {
  const part = parent.appendChild(document.createElement(tag));
  return Object.assign(part, { className, ...properties });
}

export function mountTrees(container, { onSelect, onToggle }) {
  const panes = [];

  function addPane() {
    const pane = addPart(container, "div", "sb-pane");
    const caption = addPart(addPart(pane, "div", "sb-caption"), "span");
    const isFirst = !panes.length;
    const handlers = { onSelect: (node) => isFirst && onSelect(node), onToggle };
    panes.push({ pane, caption, tree: mountTree(addPart(pane, "div", "sb-pane-body"), handlers) });
  }

  function keepOnly(count) {
    for (const { pane, tree } of panes.splice(count)) {
      tree.destroy();
      pane.remove();
    }
  }

  return {
    show(trees, selected, around) {
      keepOnly(trees.length);
      while (panes.length < trees.length) addPane();
      trees.forEach(({ caption, svg }, at) => {
        const shown = panes[at];
        shown.caption.textContent = caption;
        if (shown.svg !== svg) shown.tree.show((shown.svg = svg), { around });
      });
      panes[0]?.tree.select(selected);
    },
    destroy: () => keepOnly(0),
  };
}

function blendedFigure(from, to, share) {
  const blend = (start, end) =>
    Array.isArray(end) && start?.length === end.length
      ? end.map((value, at) => (value === null ? null : start[at] + (value - start[at]) * share))
      : end;
  const range = blend(from.layout.yaxis?.range, to.layout.yaxis?.range);
  return {
    data: to.data.map((trace, at) => ({ ...trace, y: blend(from.data[at]?.y, trace.y) })),
    layout: { ...to.layout, yaxis: { ...to.layout.yaxis, range } },
  };
}

export function mountPoses(container, plotlyReady, { onClick }) {
  const pane = addPart(container, "div", "sb-pane sb-plot-pane");
  const caption = addPart(pane, "div", "sb-caption");
  const body = addPart(pane, "div", "sb-pane-body");
  let [plot, figure, poses, timer, request] = [null, null, [], 0, 0];
  plotlyReady.then((Plotly) => {
    plot = mountPlot(body, withMergedPoints(Plotly), { onClick });
    if (figure) plot.show(figure);
  });

  function draw(next) {
    figure = next;
    plot?.show(figure);
  }

  function stop() {
    clearTimeout(timer);
    cancelAnimationFrame(request);
  }

  function markPose(at) {
    caption.querySelectorAll("button").forEach((button, n) => (button.ariaPressed = n === at));
  }

  function glideTo(at, goOn) {
    stop();
    markPose(at);
    const [from, to, started] = [figure, poses[at].figure, performance.now()];
    const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
    (function tick() {
      const time = isStill ? 1 : (performance.now() - started) / POSE_GLIDE_MS;
      draw(time < 1 ? blendedFigure(from, to, time * time * (3 - 2 * time)) : to);
      if (time < 1) request = requestAnimationFrame(tick);
      else if (goOn) leave(at);
    })();
  }

  function leave(at) {
    if (poses[at + 1]) timer = setTimeout(glideTo, POSE_HOLD_MS, at + 1, true);
  }

  return {
    show(plots) {
      stop();
      poses = plots;
      pane.hidden = !poses.length;
      caption.textContent = poses.length === 1 ? poses[0].caption : "";
      if (poses.length > 1) {
        poses.forEach(({ caption: textContent }, at) =>
          addPart(caption, "button", "", { textContent, onclick: () => glideTo(at, false) }),
        );
      }
      if (poses.length) draw(poses[0].figure);
      markPose(0);
      leave(0);
    },
    destroy() {
      stop();
      plot?.destroy();
    },
  };
}

function addTable(container, { caption, header, rows, pick, keys, picked, total }, onPick) {
  const pane = addPart(container, "div", "sb-pane");
  const heading = addPart(pane, "div", "sb-caption", { innerHTML: `<span>${caption}</span>` });
  if (pick && total) {
    const label = addPart(heading, "label", "", { textContent: `Go to ${pick} ` });
    const box = addPart(label, "input", "", { type: "number", min: 1, max: total, required: true });
    box.value = picked + 1;
    box.onchange = () => box.reportValidity() && onPick(pick, box.value - 1);
  }
  const scroller = addPart(pane, "div", "sb-pane-body sb-scroll");
  const table = addPart(scroller, "table", pick ? "sb-pickable" : "");
  const line = (tag, cells) => `<tr>${cells.map((cell) => `<${tag}>${cell}</${tag}>`).join("")}</tr>`;
  const body = rows.map((cells) => line("td", cells)).join("");
  table.innerHTML = `<thead>${line("th", header)}</thead><tbody>${body}</tbody>`;
  [...table.tBodies[0].rows].forEach((row, at) => {
    row.ariaSelected = keys[at] === picked;
    if (pick) row.onclick = () => onPick(pick, keys[at]);
  });
  return scroller;
}

// Python has the last word on a checkbox, so a click only asks for the change.
export function showControls(container, { heading, controls = [] }, onPress) {
  container.replaceChildren();
  container.hidden = !controls.length;
  addPart(container, "b", "", { textContent: heading });
  for (const { label, tooltip: title, checked, disabled } of controls) {
    const onclick = (event) => {
      event.preventDefault();
      onPress(label);
    };
    if (checked === null) {
      addPart(container, "button", "", { textContent: label, title, disabled, onclick });
    } else {
      const labelled = addPart(container, "label", "", { title });
      addPart(labelled, "input", "", { type: "checkbox", checked, disabled, onclick });
      labelled.append(label);
    }
  }
}

// Scrolls one panel, and never the page, until the element shows.
export function revealIn(scroller, element, margin = 0) {
  if (!element) return;
  const [outer, inner] = [scroller.getBoundingClientRect(), element.getBoundingClientRect()];
  const above = Math.min(0, inner.top - outer.top - margin);
  scroller.scrollTop += above || Math.max(0, inner.bottom - outer.bottom);
}

// Returns a function that scrolls them. It needs the page laid out, so call it after all changes.
export function showTables(container, tables, onPick) {
  const scrolls = [...container.querySelectorAll(".sb-scroll")].map((old) => old.scrollTop);
  container.replaceChildren();
  const scrollers = tables.map((table) => addTable(container, table, onPick));
  return () =>
    scrollers.forEach((scroller, at) => {
      scroller.scrollTop = scrolls[at] ?? 0;
      const header = scroller.querySelector("thead").offsetHeight;
      revealIn(scroller, scroller.querySelector('[aria-selected="true"]'), header);
    });
}
