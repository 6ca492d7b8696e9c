// The tabs of a page. The chosen one is kept in the address.

import { parameter, setParameters } from "./address.js";
import { $ } from "./dom.js";

const tabs = () => [...$("views").children];

export const currentView = () => (tabs().find((tab) => tab.value === parameter("view")) ?? tabs()[0]).value;

export function countView(view, count) {
  tabs().find((tab) => tab.value === view).querySelector(".count").textContent = count;
}

/** Elements with data-view show only in the views that they name. */
export function setView(view) {
  setParameters({ view: view === tabs()[0].value ? null : view });
  for (const tab of tabs()) tab.ariaPressed = String(tab.value === view);
  for (const part of document.querySelectorAll("[data-view]")) part.hidden = !part.dataset.view.split(" ").includes(view);
}

export function onView(show) {
  for (const tab of tabs()) {
    tab.addEventListener("click", () => {
      setView(tab.value);
      show();
    });
  }
  setView(currentView());
}
