// Search and the filters. Without this script the tiles still filter, by CSS alone.
const root = document.documentElement;
const search = document.getElementById("search");
const file = document.getElementById("file");
const all = document.getElementById("all");
const status = document.getElementById("status");
const items = [...document.querySelectorAll(".item")];
const groups = [...document.querySelectorAll(".group, .page li, .page blockquote")];
const texts = new Map();
const unfolded = new Set(); // by a filter, and folded again with it
root.classList.add("scripted");

// Spaces are ignored, since LaTeX may be written with or without them.
const squeezed = (text) => text.toLowerCase().replace(/\s+/g, "");

function holds(item, words) {
  if (!texts.has(item)) texts.set(item, squeezed(item.textContent));
  return texts.get(item).includes(words);
}

function filter() {
  const verdict = document.querySelector(".tiles :checked")?.value;
  const words = squeezed(search.value);
  const isOn = Boolean(verdict || words || file.value);
  for (const item of items) {
    const matches =
      (!verdict || item.classList.contains(`has-${verdict}`)) &&
      (!file.value || item.closest("[data-file]")?.dataset.file === file.value) &&
      (!words || holds(item, words));
    item.classList.toggle("miss", !matches);
  }
  for (const folder of unfolded) folder.open = false;
  unfolded.clear();
  for (const group of groups) {
    const hasMatch = Boolean(group.querySelector(".item:not(.miss)"));
    group.classList.toggle("miss", isOn && !hasMatch);
    // Laying out a whole book at once would take seconds.
    if (isOn && hasMatch && group.open === false && unfolded.size < 30) {
      group.open = true;
      unfolded.add(group);
    }
  }
  root.classList.toggle("filtered", isOn);
  const found = document.querySelectorAll("#derivations .item:not(.miss)").length;
  const what = verdict ? `Only ${verdict}: ` : "";
  status.textContent = `${what}${found.toLocaleString("en")} ${found === 1 ? "place" : "places"}`;
}

function clear() {
  all.checked = true;
  search.value = file.value = "";
  for (const one of document.querySelectorAll(".tiles input")) one.dataset.on = "";
  filter();
}

function refilter() {
  filter();
  const main = document.querySelector("main");
  if (main.getBoundingClientRect().top < 0) main.scrollIntoView();
}

// A link ends a filter that hides its target, or a part of it.
function reveal(target) {
  if (!target) return;
  if (target.closest(".miss") || (!target.matches("section") && target.querySelector(".miss"))) clear();
  for (let around = target; (around = around.parentElement.closest("details")); ) {
    around.open = true;
    unfolded.delete(around);
  }
}

function targetOf(hash) {
  try {
    return document.getElementById(decodeURIComponent(hash.slice(1)));
  } catch {
    return null;
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const target = link && targetOf(link.getAttribute("href"));
  if (target && link.matches(".pin")) {
    // A step opens below its formula, and the page stays where it is if that is in view.
    event.preventDefault();
    const step = target.parentElement;
    step.open = !step.open;
    if (step.open) step.firstElementChild.scrollIntoView({ block: "nearest" });
  } else {
    reveal(target);
  }
  if (event.target.matches(".tiles input") && event.target.dataset.on) all.checked = true;
  if (event.target.matches("[name=verdict]")) {
    for (const one of document.querySelectorAll(".tiles input")) one.dataset.on = one.checked || "";
    event.target === all ? clear() : filter();
  }
});

function arrive() {
  const target = targetOf(location.hash);
  reveal(target);
  target?.scrollIntoView();
}

addEventListener("hashchange", arrive);
search.addEventListener("input", refilter);
file.addEventListener("change", refilter);

// Paper does not scroll, so a formula that is too wide for it is made smaller.
addEventListener("beforeprint", () => {
  const widths = [...document.querySelectorAll("math")].map((one) => [one, one.getBoundingClientRect().width]);
  for (const [one, width] of widths) if (width > 760) one.style.setProperty("--fit", 760 / width);
});

if (location.hash) arrive();
