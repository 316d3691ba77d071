// Lines between sentences that share a fact, and a panel with the chosen fact's wordings.
const links = byId("links");
const panel = byId("chosen");
let chosenFact, opener;
let before, after; // the scroll position when the panel opened, and once it had made room for itself

const factsOf = (node) => node.dataset.facts.split(" ");

function highlight() {
  for (const node of document.querySelectorAll("[data-facts]")) {
    node.classList.toggle("chosen", factsOf(node).includes(chosenFact));
  }
}

function drawLinks() {
  const origin = links.getBoundingClientRect();
  const columns = [...document.querySelectorAll(".document")].map((column) => ({
    top: column.offsetTop,
    sentences: [...column.querySelectorAll("[data-facts]")].map((node) => [factsOf(node), node.getBoundingClientRect()]),
  }));
  const middle = (box) => (box.top + box.bottom) / 2 - origin.top;
  const paths = document.createDocumentFragment();
  columns.slice(1).forEach((right, index) => {
    const left = columns[index];
    if (left.top !== right.top) return;
    for (const [leftFacts, from] of left.sentences) {
      for (const [rightFacts, to] of right.sentences) {
        const shared = leftFacts.filter((fact) => rightFacts.includes(fact));
        if (!shared.length) continue;
        const [x1, y1, x2, y2] = [from.right - origin.left, middle(from), to.left - origin.left, middle(to)];
        const d = `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
        paths.append(svg("path", { d, "data-facts": shared.join(" ") }));
      }
    }
  });
  links.replaceChildren(paths);
  highlight();
}

function choose(fact) {
  chosenFact = fact;
  panel.hidden = !fact;
  highlight();
  if (!fact) return returnToReading();
  const copy = byId(`fact-${fact}`).cloneNode(true);
  copy.removeAttribute("id");
  panel.lastElementChild.replaceChildren(copy);
  panel.focus({ preventScroll: true });
  before = scrollY;
  opener.scrollIntoView({ block: "nearest" });
  after = scrollY;
}

// Undoes the panel's own scrolling, but not the reader's.
function returnToReading() {
  opener.focus({ preventScroll: true });
  if (scrollY === after) scrollTo(scrollX, before);
}

document.addEventListener("click", (event) => {
  const sentence = event.target.closest("li[data-facts]");
  const badge = event.target.closest(".badge");
  if (event.target.closest(".close")) return choose(null);
  if (!sentence || (!badge && isSelecting())) return;
  event.preventDefault();
  opener = badge ?? sentence.querySelector(".badge");
  choose(opener.dataset.fact);
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && chosenFact && choose(null));
addEventListener("resize", drawLinks);
drawLinks();
