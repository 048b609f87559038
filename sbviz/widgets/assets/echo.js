export default {
  render({ model }) {
    // The timeout runs after the frame in which the other views draw.
    function answer() {
      const seen = model.get("sent");
      requestAnimationFrame(() => setTimeout(() => model.send({ kind: "echo", seen })));
    }
    model.on("change:sent", answer);
    answer();
  },
};
