// Plays the frames of figures/frames.py, in a widget or in a file.
import { addPart, mountPoses, mountTrees, revealIn, showControls, showTables } from "./player_panels.js";

const PLAYER_HELP =
  "Step-through. Left and right change the frame, Space plays, up and down pick from the table.";
const FULL_SCREEN_ROOM = { width: 1200, height: 675 };
const readingMs = (sentence) => Math.min(7000, 1200 + 25 * sentence.length);

export function frameKey({ step, picks }) {
  return [step, ...Object.entries(picks).map((pick) => pick.join("=")).sort()].join(" ");
}

// Returns {open(outline, frameAt, state), go(state), offer(controls), complain(html), destroy()}.
// A state is {step, picks}, and frameAt(state) gives or promises its frame.
export function mountPlayer(container, plotlyReady, { onChange, onExport, onPress } = {}) {
  const screen = addPart(container, "div", "sb-screen");
  // In full screen the player is magnified as a whole, so that it reads from the back of a room.
  const resizes = new ResizeObserver(() => {
    const { width, height } = FULL_SCREEN_ROOM;
    if (document.fullscreenElement !== screen) return;
    const scale = Math.min(screen.clientWidth / width, screen.clientHeight / height);
    screen.style.setProperty("--sb-scale", scale);
  });
  resizes.observe(screen);
  const root = addPart(screen, "div", "sb-player", { tabIndex: 0, ariaLabel: PLAYER_HELP });
  root.role = "group";
  root.dataset.lmSuppressShortcuts = "true";
  const heading = addPart(root, "div", "sb-heading");
  const flag = addPart(heading, "span", "sb-flag");
  const title = addPart(heading, "span", "sb-title");
  const controls = addPart(root, "div", "sb-controls");
  const addButton = (parent, textContent, hint, onclick) =>
    addPart(parent, "button", "", { textContent, title: hint, onclick });
  const back = addButton(controls, "Back", "Left arrow", () => jump(state.step - 1));
  const play = addButton(controls, "Play", "Space", () => setPlaying(!isPlaying));
  const next = addButton(controls, "Next", "Right arrow", () => jump(state.step + 1));
  if (onExport) addButton(heading, "Export", "Download one HTML file that plays offline", onExport);
  addButton(heading, "Full screen", "For a projector", () =>
    document.fullscreenElement === screen ? document.exitFullscreen() : screen.requestFullscreen(),
  );
  const timeline = addPart(controls, "div", "sb-timeline");
  const slider = addPart(timeline, "input", "", { type: "range", min: 0, ariaLabel: "Frame" });
  slider.oninput = () => jump(+slider.value);
  const stops = addPart(timeline, "div", "sb-stops");
  const sentence = addPart(root, "div", "sb-sentence", { ariaLive: "polite" });
  const body = addPart(root, "div", "sb-player-body");
  const side = addPart(body, "div", "sb-side");
  const code = addPart(side, "ol", "sb-code");
  const note = addPart(side, "div", "sb-working");
  const pictures = addPart(body, "div", "sb-pictures");
  const tables = addPart(body, "div", "sb-tables");
  const offered = addPart(root, "div", "sb-offered", { hidden: true });
  const problem = addPart(root, "div");
  const trees = mountTrees(pictures, {
    onSelect: (node) => pick("node", node === state.picks.node ? undefined : node),
    onToggle: (node) => pick("unfolded", state.picks.unfolded ? undefined : 1, node),
  });
  const plot = mountPoses(pictures, plotlyReady, {
    onClick: ({ custom }) => frame.plotPick && custom !== null && pick(frame.plotPick, custom),
  });

  let [outline, frameAt, state, frame] = [null, null, { step: 0, picks: {} }, null];
  let [isPlaying, timer] = [false, 0];
  const lastStep = () => outline.steps.length - 1;

  function stateAt(step) {
    const kept = Object.entries(state.picks).filter(([kind]) => outline.lasting.includes(kind));
    return { step, picks: Object.fromEntries(kept) };
  }

  function jump(step) {
    setPlaying(false);
    if (step >= 0 && step <= lastStep()) change(stateAt(step));
  }

  function pick(kind, value, around) {
    setPlaying(false);
    const { [kind]: _old, ...others } = state.picks;
    const picks = value === undefined ? others : { ...others, [kind]: value };
    change({ step: state.step, picks }, around);
  }

  function pickNeighbour(offset) {
    const table = frame.tables.findLast((each) => each.pick && each.keys.includes(each.picked));
    const key = table?.keys[table.keys.indexOf(table.picked) + offset];
    if (key !== undefined) pick(table.pick, key);
  }

  function setPlaying(wanted) {
    clearTimeout(timer);
    isPlaying = wanted;
    play.textContent = wanted ? "Pause" : "Play";
    if (wanted) change(stateAt(state.step === lastStep() ? 0 : state.step + 1));
  }

  function change(wanted, around) {
    go(wanted, around);
    onChange?.(wanted);
  }

  async function go(wanted, around = null) {
    state = wanted;
    slider.value = state.step;
    const found = await frameAt(wanted);
    if (state !== wanted) return;
    frame = found;
    draw(around);
    clearTimeout(timer);
    if (state.step === lastStep()) return setPlaying(false);
    if (isPlaying) timer = setTimeout(setPlaying, readingMs(sentence.textContent), true);
    frameAt(stateAt(state.step + 1));
  }

  function keepingFocus(redraw) {
    const focused = document.activeElement;
    const result = redraw();
    if (focused && !focused.isConnected) root.focus({ preventScroll: true });
    return result;
  }

  function draw(around) {
    const { step, picks } = state;
    const scrollTables = keepingFocus(() => showTables(tables, frame.tables, pick));
    const light = (list, at) => [...list.children].forEach((item, n) => (item.ariaCurrent = n === at));
    light(stops, step);
    light(code, outline.steps[step].line - 1);
    slider.ariaValueText = outline.steps[step].title;
    back.ariaDisabled = step === 0;
    next.ariaDisabled = step === lastStep();
    sentence.innerHTML = `<p>${frame.sentence}</p>`;
    note.innerHTML = frame.note;
    const isTall = frame.trees.length === 1 && frame.tables.length === 1 && frame.plots.length > 0;
    body.classList.toggle("sb-tall", isTall);
    body.classList.toggle("sb-no-tables", !frame.tables.length);
    body.classList.toggle("sb-wide", !outline.code.length && !frame.note);
    plot.show(frame.plots);
    trees.show(frame.trees, picks.node ?? null, around);
    scrollTables();
    revealIn(note, note.querySelector(".sb-now"));
    root.dataset.shown = frameKey(state);
  }

  const keyActions = {
    ArrowLeft: back.onclick,
    PageUp: back.onclick,
    ArrowRight: next.onclick,
    PageDown: next.onclick,
    Home: () => jump(0),
    End: () => jump(lastStep()),
    ArrowUp: () => pickNeighbour(-1),
    ArrowDown: () => pickNeighbour(1),
    " ": play.onclick,
  };
  root.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isTheirs = target.type === "number" || (key === " " && target.matches("button, [type=checkbox]"));
    if (!keyActions[key] || isTheirs || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    keyActions[key]();
  });
  // JupyterLab moves the focus to the cell on a click, which would take the keys away.
  root.addEventListener("click", () => {
    if (!root.contains(document.activeElement)) root.focus({ preventScroll: true });
  });

  return {
    open(nextOutline, nextFrameAt, start) {
      [outline, frameAt] = [nextOutline, nextFrameAt];
      setPlaying(false);
      [flag.textContent, title.textContent] = [outline.flag, outline.title];
      root.style.setProperty("--sb-steps", outline.steps.length);
      controls.hidden = !lastStep();
      slider.max = lastStep();
      code.replaceChildren();
      for (const textContent of outline.code) addPart(code, "li", "", { textContent });
      stops.replaceChildren();
      outline.steps.forEach((step, at) => {
        addButton(stops, step.title, step.title, () => jump(at)).tabIndex = -1;
      });
      go(start);
    },
    go: (wanted) => frameKey(wanted) === frameKey(state) || go(wanted),
    offer: (controls) => keepingFocus(() => showControls(offered, controls, onPress)),
    complain: (html) => (problem.innerHTML = html),
    destroy() {
      clearTimeout(timer);
      state = null;
      trees.destroy();
      plot.destroy();
      resizes.disconnect();
      screen.remove();
    },
  };
}
