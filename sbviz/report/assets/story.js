// Plays the story that story.py has stored in the page.
import { frameKey, mountPlayer } from "../../figures/assets/player.js";
import { storedIn } from "./page.js";

function playStoredStory(block) {
  const { outline, frames, fields } = storedIn(block);

  // The page holds single picks only. The latest one that it holds is shown.
  function frameAt({ step, picks }) {
    const singles = Object.entries(picks).map(([kind, value]) => ({ [kind]: value }));
    const keys = [{}, ...singles].map((single) => frameKey({ step, picks: single }));
    const parts = Object.entries(frames[keys.findLast((key) => key in frames)]);
    return Object.fromEntries(parts.map(([name, at]) => [name, JSON.parse(fields[at])]));
  }

  const player = mountPlayer(block, Promise.resolve(globalThis.Plotly));
  player.open({ ...outline, title: "" }, frameAt, { step: 0, picks: {} });
  block.querySelector(".sb-player").focus({ preventScroll: true });
}

document.querySelectorAll(".sb-story-block").forEach(playStoredStory);
