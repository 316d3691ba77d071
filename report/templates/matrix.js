// The evidence matrix: a row for each paper, to sort, filter and download.
const SHOWN_ENTRIES = 4;
const collator = new Intl.Collator("en", { numeric: true });

// A typed name may be any of a paper's details, in any order, and its last word may be unfinished.
function paperTest(typed) {
  const words = typed.trim().split(/\s+/);
  const patterns = words.map((word, at) => spelling([word], at === words.length - 1)).filter(Boolean);
  return (paper) => patterns.every((pattern) => has(`${paper.citation} ${paper.details} ${paper.link}`, pattern));
}

// The terms that `typed` names whole or, failing those, in part.
function termsNamed(typed) {
  const terms = data.terms.filter((term) => term.kind !== "subject");
  const pattern = spelling([typed]);
  if (!pattern) return [];
  const whole = new RegExp(`^\\P{L}*${pattern.source}\\P{L}*$`, "iu");
  const matching = (test) => terms.filter(({ name, forms }) => has(name, test) || forms.some((form) => has(form, test)));
  const [some, same] = [matching(pattern), matching(whole)];
  return same.length ? same : some.length ? some : matching(spelling([typed], true));
}

function matrixColumns() {
  const cell = (paper, row, sought) => {
    const entries = entriesOf(paper, row);
    if (entries.length && !entries[0].term.name) return [data.sentences.get(entries[0].sentence)?.text ?? "not in this file"];
    const shown = entries.filter(({ term }, at) => at < SHOWN_ENTRIES || sought.has(term));
    const entry = ({ term, direction }) => html(sought.has(term) ? "mark" : "span", { class: "entry" }, termButton(term, paper.group, direction));
    const rest = entries.length - shown.length;
    return [...shown.map(entry), rest ? opener({ kind: "paper", index: paper.index }, html("small", {}, `+${rest} more`)) : ""];
  };
  const text = ({ term, sentence, direction }) =>
    (term.name || (data.sentences.get(sentence)?.text ?? "")) + (direction ? ` (${direction})` : "");
  const papers = [...data.papers.values()];
  return [
    { name: "document", text: (paper) => paper.citation, draw: (paper) => [paperLink(paper)] },
    { name: "group", text: (paper) => data.groups[paper.group] ?? "" },
    papers.some((paper) => paper.probability !== null) && { name: "probability", text: (paper) => paper.probability?.toFixed(2) ?? "" },
    papers.some((paper) => paper.year) && { name: "year", text: (paper) => paper.year },
    ...data.aspects.map((row) => ({
      name: row,
      text: (paper) => entriesOf(paper, row).map(text).join("; "),
      draw: (paper, sought) => cell(paper, row, sought),
    })),
  ].filter(Boolean);
}

function matrixRows({ group, concept, name, sort, isReversed }, columns) {
  const sought = new Set(termsNamed(concept));
  const isNamed = paperTest(name);
  const keeps = (paper) =>
    (group === "" || paper.group === Number(group)) &&
    (!concept.trim() || paper.mentions.some(({ term }) => sought.has(term))) &&
    isNamed(paper);
  const keyed = [...data.papers.values()].filter(keeps).map((paper) => [columns[sort].text(paper), paper]);
  // Empty cells come last either way.
  keyed.sort(([a, first], [b, second]) => !a - !b || (isReversed ? -1 : 1) * collator.compare(a, b) || first.index - second.index);
  return { papers: keyed.map(([, paper]) => paper), sought };
}

views.matrix = (view) => {
  const state = { group: "", concept: "", name: "", sort: 1, isReversed: false, ...view };
  const columns = matrixColumns();
  const [status, result] = [html("span", { class: "note", "aria-live": "polite" }), html("div", { class: "matrix" })];
  let shown;

  function change(values) {
    amendView(Object.assign(state, values, { length: undefined }));
    draw();
  }

  function head({ name }, at) {
    const button = html("button", { type: "button" }, name);
    button.addEventListener("click", () => {
      change({ sort: at, isReversed: state.sort === at && !state.isReversed });
      result.querySelectorAll("th button")[at].focus();
    });
    const order = state.sort === at ? { "aria-sort": state.isReversed ? "descending" : "ascending" } : {};
    return html("th", { scope: "col", "data-column": name, ...order }, button);
  }

  function draw() {
    const { papers, sought } = matrixRows(state, columns);
    const cell = (paper, column) => html("td", { "data-column": column.name }, ...(column.draw?.(paper, sought) ?? [column.text(paper)]));
    const row = (paper) => html("tr", {}, ...columns.map((column) => cell(paper, column)));
    const body = html("tbody");
    const more = paged(body, papers, row, state.length);
    result.replaceChildren(html("table", { style: `--columns:${columns.length}` }, html("thead", {}, html("tr", {}, ...columns.map(head))), body), more);
    status.textContent = `${number(papers.length)} of ${counted(sum(data.sizes), "document")}`;
    shown = papers;
  }

  function control(label, key, element) {
    element.value = state[key];
    element.addEventListener("input", () => change({ [key]: element.value }));
    return html("label", {}, label, element);
  }

  const groups = html("select", {}, html("option", { value: "" }, "all"), ...data.groups.map((name, value) => html("option", { value }, name)));
  const concepts = new Set(data.counts.filter(({ kind, name }) => kind !== "subject" && name).map(({ name }) => name));
  const save = html("button", { type: "button" }, "Download these rows as CSV");
  save.addEventListener("click", () =>
    downloadCsv("documents.csv", [columns.map(({ name }) => name), ...shown.map((paper) => columns.map(({ text }) => text(paper)))]),
  );
  draw();
  return [
    data.aspects.length ? "Evidence matrix" : "Documents",
    html(
      "div",
      { class: "controls" },
      control("Group", "group", groups),
      control("Concept", "concept", html("input", { type: "search", list: "concepts" })),
      control("Title, author or id", "name", html("input", { type: "search" })),
    ),
    html("datalist", { id: "concepts" }, ...[...concepts].map((value) => html("option", { value }))),
    html("p", { class: "tools" }, status, save),
    leftOut(),
    result,
  ];
};
