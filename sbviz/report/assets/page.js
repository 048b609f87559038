// Draws the plots and trees that page.py has stored in the page.
import { mountPlot } from "../../figures/assets/plot.js";
import { mountStoredTree } from "../../figures/assets/tree.js";

export function storedIn(element) {
  return JSON.parse(element.querySelector(":scope > script").textContent);
}

for (const block of document.querySelectorAll(".sb-plot-block")) {
  mountPlot(block, globalThis.Plotly).show(storedIn(block));
}
for (const block of document.querySelectorAll(".sb-tree-block")) {
  mountStoredTree(block).show(storedIn(block));
}
