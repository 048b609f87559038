// Zoom, pan, clicks and keys for the SVG that figures/tree.py draws.

const LEGIBLE_ZOOM = 0.72;
const LARGEST_OPENING_ZOOM = 1.4;
const DRAG_PIXELS = 4;
const TREE_HELP =
  "Tree. Arrow keys move between nodes, Enter selects, Space folds or unfolds, " +
  "plus and minus zoom, and 0 fits.";

function addTreePart(parent, tag, className) {
  return Object.assign(parent.appendChild(document.createElement(tag)), { className });
}

// Fills `container`, which needs a height. Returns {show(svg, {around}), select(node), destroy()}.
// With `around`, the zoom is kept and that node stays where it is on the screen.
export function mountTree(container, { onSelect, onToggle } = {}) {
  const frame = addTreePart(container, "div", "sb-tree");
  const stage = addTreePart(frame, "div", "sb-tree-stage");
  const keys = addTreePart(frame, "div", "sb-tree-keys");
  const tools = addTreePart(frame, "div", "sb-tree-tools");
  Object.assign(stage, { tabIndex: 0, role: "application", ariaLabel: TREE_HELP });
  // Keeps JupyterLab's own shortcuts, such as arrows between cells, out of the tree.
  stage.dataset.lmSuppressShortcuts = "true";

  let canvas = null;
  let view = { x: 0, y: 0, zoom: 1 };
  let movedByUser = false;
  let selected = null;
  let cursor = null;
  let drag = null;

  const nodeAt = (node) => stage.querySelector(`.sb-node[data-node="${node}"]`);
  const placeOf = (element) => ({ x: +element.dataset.x, y: +element.dataset.y });

  function setView(next, byUser = true) {
    view = next;
    movedByUser = byUser;
    canvas?.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.zoom})`);
  }

  // Shows the whole tree, or if that is smaller than `leastZoom`, the part around its focus.
  function fit(leastZoom, byUser) {
    if (!canvas || !stage.clientWidth) return;
    const { width, height, focusX, focusY } = canvas.dataset;
    const whole = Math.min(stage.clientWidth / width, stage.clientHeight / height);
    const zoom = Math.max(Math.min(whole, LARGEST_OPENING_ZOOM), leastZoom);
    const offset = (room, size, focus) =>
      size * zoom <= room
        ? (room - size * zoom) / 2
        : Math.min(0, Math.max(room - size * zoom, room / 2 - focus * zoom));
    const x = offset(stage.clientWidth, width, focusX);
    setView({ x, y: offset(stage.clientHeight, height, focusY), zoom }, byUser);
  }

  function zoomBy(factor, x = stage.clientWidth / 2, y = stage.clientHeight / 2) {
    const zoom = Math.min(4, Math.max(0.02, view.zoom * factor));
    const ratio = zoom / view.zoom;
    setView({ x: x - (x - view.x) * ratio, y: y - (y - view.y) * ratio, zoom });
  }

  function markOnly(className, node) {
    stage.querySelector(`.${className}`)?.classList.remove(className);
    nodeAt(node)?.classList.add(className);
  }

  function moveCursor(element) {
    if (!element) return;
    cursor = +element.dataset.node;
    markOnly("sb-cursor", cursor);
    const { x, y } = placeOf(element);
    const inside = (at, room) => Math.min(Math.max(at, 30), room - 30) - at;
    const dx = inside(view.x + x * view.zoom, stage.clientWidth);
    const dy = inside(view.y + y * view.zoom, stage.clientHeight);
    if (dx || dy) setView({ ...view, x: view.x + dx, y: view.y + dy });
  }

  function neighbour(element, step) {
    const level = [...stage.querySelectorAll(`.sb-node[data-y="${element.dataset.y}"]`)];
    return level[level.indexOf(element) + step];
  }

  const zoomActions = {
    "+": () => zoomBy(1.3),
    "-": () => zoomBy(1 / 1.3),
    0: () => fit(0, true),
  };
  const keyActions = {
    ...zoomActions,
    "=": zoomActions["+"],
    ArrowUp: (at) => moveCursor(nodeAt(at.dataset.parent)),
    ArrowDown: (at) => moveCursor(stage.querySelector(`[data-parent="${at.dataset.node}"]`)),
    ArrowLeft: (at) => moveCursor(neighbour(at, -1)),
    ArrowRight: (at) => moveCursor(neighbour(at, 1)),
    Enter: (at) => onSelect?.(+at.dataset.node),
    " ": (at) => onToggle?.(+at.dataset.node),
  };
  for (const [key, text, title] of [
    ["+", "+", "Zoom in (or Ctrl and the wheel)"],
    ["-", "−", "Zoom out"],
    [0, "Fit", "Fit the whole drawing"],
  ]) {
    const button = addTreePart(tools, "button", "");
    Object.assign(button, { textContent: text, title, onclick: zoomActions[key] });
  }

  stage.addEventListener("keydown", (event) => {
    const at = nodeAt(cursor) ?? stage.querySelector(".sb-node");
    const forThePage = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
    if (!at || !keyActions[event.key] || forThePage) return;
    event.preventDefault();
    event.stopPropagation();
    keyActions[event.key](at);
  });
  stage.addEventListener("wheel", (event) => {
    // A plain wheel scrolls the page, until the user has clicked into the tree.
    if (!event.ctrlKey && !event.metaKey && document.activeElement !== stage) return;
    event.preventDefault();
    const box = stage.getBoundingClientRect();
    zoomBy(Math.exp(-event.deltaY / 400), event.clientX - box.left, event.clientY - box.top);
  });
  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    drag = { x: event.clientX, y: event.clientY, from: view, target: event.target, moved: false };
    stage.setPointerCapture(event.pointerId);
  });
  stage.addEventListener("pointermove", (event) => {
    if (!drag) return;
    const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
    drag.moved ||= Math.hypot(dx, dy) > DRAG_PIXELS;
    if (drag.moved) setView({ ...drag.from, x: drag.from.x + dx, y: drag.from.y + dy });
  });
  stage.addEventListener("pointercancel", () => (drag = null));
  stage.addEventListener("pointerup", (event) => {
    const hit = drag && !drag.moved && drag.target.closest("[data-node]");
    drag = null;
    stage.focus({ preventScroll: true });
    if (!hit) return;
    cursor = +hit.dataset.node;
    markOnly("sb-cursor", cursor);
    (hit.matches(".sb-fold") || event.shiftKey ? onToggle : onSelect)?.(cursor);
  });
  const resizes = new ResizeObserver(() => movedByUser || fit(LEGIBLE_ZOOM, false));
  resizes.observe(stage);

  return {
    show(svgText, { around = null } = {}) {
      const before = nodeAt(around);
      stage.innerHTML = svgText;
      canvas = stage.querySelector(".sb-canvas");
      keys.replaceChildren(...stage.querySelectorAll(".sb-key"));
      if (!canvas) return;
      for (const name of ["viewBox", "style"]) stage.firstElementChild.removeAttribute(name);
      markOnly("sb-selected", selected);
      if (!nodeAt(cursor)) cursor = +stage.querySelector(".sb-node").dataset.node;
      markOnly("sb-cursor", cursor);
      if (!before || !nodeAt(around)) return fit(LEGIBLE_ZOOM, false);
      const [was, is] = [placeOf(before), placeOf(nodeAt(around))];
      const shift = (axis) => view[axis] + (was[axis] - is[axis]) * view.zoom;
      setView({ ...view, x: shift("x"), y: shift("y") });
    },
    select(node) {
      selected = node;
      markOnly("sb-selected", node);
    },
    destroy() {
      resizes.disconnect();
      frame.remove();
    },
  };
}

// The same without Python, for TreeDrawing.stored(): unfolding shows the whole tree.
export function mountStoredTree(container, { onSelect } = {}) {
  let stored = null;
  let unfolded = false;
  const tree = mountTree(container, {
    onSelect,
    onToggle(node) {
      if (!stored.whole) return;
      unfolded = !unfolded;
      tree.show(unfolded ? stored.whole : stored.svg, { around: node });
    },
  });
  return {
    ...tree,
    show(next) {
      [stored, unfolded] = [next, false];
      tree.show(stored.svg);
    },
  };
}
