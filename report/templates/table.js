// The comparison table: a cell opens its evidence, and the whole can be copied or downloaded.
const cells = [...document.querySelectorAll(".grid tbody td")];
const grid = document.querySelector(".grid");

views.cell = ({ index }) => {
  const cell = cells[index];
  const [name, about] = cell.parentNode.firstElementChild.children;
  const copies = (selector) => [...cell.querySelectorAll(selector)].map((node) => node.cloneNode(true));
  return [
    `${cell.querySelector(".who").textContent}: ${name.textContent}`,
    ...copies("details > p"),
    ...copies(cell.querySelector(".figures") ? ".figures" : ".terms"),
    html("ul", { class: "quotes" }, ...copies(".quotes li")),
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

// The rows as tab-separated text and as HTML. Many groups are turned, as on the screen, so that they fit a page.
function clipboardForms(rows) {
  if (grid.matches(".wide")) rows = rows[0].map((_, at) => rows.map((row) => row[at])).with(0, ["Group", ...rows.slice(1).map(([name]) => name)]);
  // Excel would start a new row at a plain line break.
  const lines = (text) => defused(text).split("\n").flatMap((line, at) => (at ? [html("br", { style: "mso-data-placement:same-cell" }), line] : [line]));
  const style = "border:1px solid #999;padding:4px 6px;text-align:left;vertical-align:top;mso-number-format:'\\@'";
  const row = (texts, down) => html("tr", {}, ...texts.map((text, across) => html(down && across ? "td" : "th", { style }, ...lines(text))));
  const table = html("table", { style: "border-collapse:collapse" }, ...rows.map(row));
  return [delimited(rows, "\t"), table.outerHTML + html("p", {}, defused(data.caption)).outerHTML];
}

const tableTools = {
  async "copy-table"(button) {
    if (!(await copyText(button, ...clipboardForms(data.table)))) getSelection().selectAllChildren(grid);
  },
  "save-csv": () => downloadCsv("table.csv", [...data.table, data.table[0].map((_, at) => (at ? "" : data.caption))]),
  "save-latex": () => download("table.tex", "application/x-tex", data.latex),
};
for (const [id, act] of Object.entries(tableTools)) byId(id)?.addEventListener("click", ({ target }) => ready.then(() => act(target)));

// A copy by mouse of several cells gives their whole rows under the heads, without the page's controls.
document.addEventListener("copy", (event) => {
  const selection = getSelection();
  const isSelected = (node) => selection.containsNode(node, true);
  const reachesOut = [...document.querySelectorAll("h1, main > section:not(#table) > *:not(h2)")].some(isSelected);
  if (!data.table || reachesOut || [...grid.querySelectorAll("th, td")].filter(isSelected).length < 2) return;
  const [head, ...body] = data.table;
  const chosen = body.filter((_, at) => grid.matches(".wide") || isSelected(grid.querySelectorAll("tbody tr")[at]));
  const [text, markup] = clipboardForms([head, ...chosen]);
  event.clipboardData.setData("text/plain", text);
  event.clipboardData.setData("text/html", markup);
  event.preventDefault();
});
