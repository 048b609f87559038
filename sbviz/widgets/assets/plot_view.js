import { mountPlot } from "../../figures/assets/plot.js";
import { loadPlotly } from "./plotly_loader.js";

export default {
  render({ model, el }) {
    let plot = null;
    let removed = false;
    const show = () => plot?.show(model.get("figure_json"));
    loadPlotly(model).then((Plotly) => {
      if (removed) return;
      plot = mountPlot(el, Plotly, { onClick: (click) => model.send({ kind: "click", click }) });
      show();
    });
    model.on("change:figure_json", show);
    return () => {
      removed = true;
      plot?.destroy();
    };
  },
};
