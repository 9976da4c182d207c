"use strict";
const changes = [...document.querySelectorAll("[data-change]")];
let current = null;

function reveal(anchor) {
  const pane = anchor.closest(".pane"), chosen = current;
  const centre = () => {
    pane.scrollTop += anchor.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
  };
  centre();
  // Blocks that come into view get their true height only on the next frames.
  requestAnimationFrame(() => requestAnimationFrame(() => chosen === current && centre()));
}

function select(button) {
  current?.removeAttribute("aria-current");
  for (const line of document.querySelectorAll(".current")) line.classList.remove("current");
  current = button;
  button.setAttribute("aria-current", "true");
  button.closest("details").open = true;
  button.focus();
  const anchors = [..."oe"].map((side) => document.getElementById(side + button.dataset.change));
  const lines = anchors.map((anchor) => anchor?.closest("[data-line]"));
  button.closest("article").querySelectorAll(".pane").forEach((pane, side) => {
    lines[side]?.classList.add("current");
    // The side that lacks the content goes to the same line number.
    const target = anchors[side] ?? pane.querySelector(`[data-line="${lines[1 - side]?.dataset.line}"]`);
    if (target) reveal(target);
  });
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-change]");
  if (button) select(button);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const at = changes.indexOf(event.target.closest("[data-change]") ?? current);
  const inList = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: changes.length - 1 };
  const next = changes[{ j: at + 1, k: at - 1, ...(event.target.closest("nav") && inList) }[event.key]];
  if (next) {
    event.preventDefault();
    select(next);
  }
});
