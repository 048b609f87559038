export default {
  render({ el }) {
    const button = el.appendChild(document.createElement("button"));
    button.className = "jupyter-button widget-button";
    Object.assign(button, { textContent: "Full screen", title: "For a projector; Escape leaves it" });
    button.onclick = () =>
      document.fullscreenElement
        ? document.exitFullscreen()
        : el.closest(".sb-tool").requestFullscreen();
  },
};
