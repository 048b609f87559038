import { mountTree } from "../../figures/assets/tree.js";

export default {
  render({ model, el }) {
    const tree = mountTree(el, {
      onSelect: (node) => model.send({ kind: "select", node }),
      onToggle: (node) => model.send({ kind: "toggle", node }),
    });
    const show = () => tree.show(model.get("svg"), { around: model.get("anchor") });
    const select = () => tree.select(model.get("selected"));
    model.on("change:svg", show);
    model.on("change:selected", select);
    select();
    show();
    return tree.destroy;
  },
};
