// A cell of the comparison table opens its evidence, which a page without a script unfolds in place.
const cells = [...document.querySelectorAll(".grid tbody td")];

views.cell = ({ index }) => {
  const cell = cells[index];
  if (!cell) return null;
  const [name, about] = cell.parentNode.firstElementChild.children;
  const copies = (selector) => [...cell.querySelectorAll(selector)].map((node) => node.cloneNode(true));
  return [
    `${cell.querySelector(".who").textContent}: ${name.textContent}`,
    ...copies("details > p"),
    html("ul", { class: "quotes" }, ...copies(".quotes li")),
    ...copies(".figures"),
    about ? html("p", { class: "note" }, `In every group, this row is marked by: ${about.textContent}.`) : "",
  ];
};

cells.forEach((cell, index) => {
  cell.classList.add("opens");
  cell.addEventListener("click", (event) => {
    if (event.target.closest("a, button") || (isSelecting() && !event.target.closest("summary"))) return;
    event.preventDefault();
    cell.querySelector("summary").focus({ preventScroll: true });
    openView({ kind: "cell", index });
  });
});
