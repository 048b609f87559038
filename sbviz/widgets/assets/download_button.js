import { download } from "./download.js";

export default {
  render({ model, el }) {
    // Every view of the widget gets the file, and only the one that asked may save it.
    let wantsFile = false;
    const button = Object.assign(document.createElement("button"), {
      className: "jupyter-button widget-button",
      textContent: model.get("label"),
      title: model.get("hint"),
      onclick() {
        wantsFile = true;
        model.send({ kind: "download" });
      },
    });
    el.append(button);
    model.on("msg:custom", ({ name }, buffers) => {
      if (wantsFile) download(buffers, name);
      wantsFile = false;
    });
  },
};
