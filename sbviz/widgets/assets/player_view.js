import { frameKey, mountPlayer } from "../../figures/assets/player.js";
import { download } from "./download.js";
import { loadPlotly } from "./plotly_loader.js";

const FRAMES_KEPT = 100;

export default {
  render({ model, el }) {
    let [serial, frames, wantsFile] = [null, new Map(), false];
    const player = mountPlayer(el, loadPlotly(model), {
      onChange(state) {
        model.set("state", state);
        model.save_changes();
      },
      onPress: (label) => model.send({ kind: "control", label }),
      onExport() {
        wantsFile = true;
        model.send({ kind: "export" });
      },
    });

    function frameAt(state) {
      const key = frameKey(state);
      if (!frames.has(key)) {
        if (frames.size >= FRAMES_KEPT) frames.delete(frames.keys().next().value);
        frames.set(key, Promise.withResolvers());
        model.send({ kind: "frame", serial, state });
      }
      return frames.get(key).promise;
    }

    function open() {
      const { outline, opening, ...story } = JSON.parse(model.get("story_json"));
      serial = story.serial;
      frames = new Map([[frameKey(opening.state), { promise: opening.frame }]]);
      player.open(outline, frameAt, model.get("state"));
    }

    model.on("msg:custom", (message, buffers) => {
      if (message.kind === "frame" && message.serial === serial) {
        frames.get(frameKey(message.state))?.resolve?.(JSON.parse(message.frame));
      } else if (message.kind === "export" && wantsFile) {
        wantsFile = false;
        download(buffers, "step-through.html");
      }
    });
    // A story and its state change together, and either event may come first.
    let story = null;
    function update() {
      if (story === model.get("story_json")) return player.go(model.get("state"));
      story = model.get("story_json");
      open();
    }
    model.on("change:story_json", update);
    model.on("change:state", update);
    const offer = () => player.offer(model.get("offered"));
    const complain = () => player.complain(model.get("problem"));
    model.on("change:offered", offer);
    model.on("change:problem", complain);
    for (const draw of [update, offer, complain]) draw();
    return player.destroy;
  },
};
