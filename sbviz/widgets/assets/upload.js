const PIECE_BYTES = 2_000_000;
const LABEL = "Open file…";

export default {
  render({ model, el }) {
    const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
    const button = Object.assign(document.createElement("button"), {
      className: "jupyter-button widget-button",
      textContent: LABEL,
      title: "A CSV, xlsx or Parquet file. You can also drop one here",
      onclick: () => input.click(),
    });
    el.append(button, input);
    let sending = null;

    async function sendPiece() {
      const { id, file, start } = sending;
      const message = { id, name: file.name, size: file.size, start };
      button.textContent = `Sending ${Math.floor((100 * start) / (file.size || 1))}%`;
      try {
        model.send(message, undefined, [await file.slice(start, start + PIECE_BYTES).arrayBuffer()]);
      } catch {
        model.send({ ...message, failed: true });
      }
    }

    function send(file) {
      if (!file) return;
      sending = { id: Math.random(), file, start: 0 };
      sendPiece();
    }

    model.on("msg:custom", ({ id, more }) => {
      if (id !== sending?.id) return;
      sending.start += PIECE_BYTES;
      if (more) return sendPiece();
      // With the input cleared, the same file can be chosen again once it has been corrected.
      [sending, input.value, button.textContent] = [null, "", LABEL];
    });
    input.onchange = () => send(input.files[0]);

    // The tool is not known until this element is on the page, so the page is listened to.
    function onDrag(event) {
      const tool = el.closest(".sb-tool");
      const isOurs = tool?.contains(event.target) && event.dataTransfer?.types.includes("Files");
      tool?.classList.toggle("sb-dropping", Boolean(isOurs) && event.type === "dragover");
      if (!isOurs) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.type === "drop") send(event.dataTransfer.files[0]);
    }
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"]) {
      document.addEventListener(type, onDrag, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  },
};
