// The papers behind a count, and one paper's line of the evidence matrix.
const PAGE_SIZE = 30;

const opener = (view, ...children) => html("button", { type: "button", "data-view": JSON.stringify(view) }, ...children);
// A link, because a button's text cannot flow on in a line.
const paperLink = ({ index, citation }, page) =>
  html("a", { href: "#", "data-view": JSON.stringify({ kind: "paper", index }) }, citation + (page ? `, p. ${page}` : ""));
const termButton = (term, group, direction) =>
  opener({ kind: "term", index: term.index, group }, term.name, direction ? html("span", { class: "note" }, ` (${direction})`) : "");
const doiLink = ({ link }) => (link ? [" ", html("a", { class: "doi", href: link, target: "_blank", rel: "noreferrer" }, "DOI")] : []);
const formsOf = (term) => (term.pattern ??= spelling([term.name, ...term.forms]));
const entriesOf = (paper, row) => paper.mentions.filter(({ term }) => term.kind === "entry" && term.row === row);

// A sentence with its citation. `sentence` is missing if it did not fit the file.
function quotation(sentence, pattern, paper = sentence.paper, label = "") {
  const text = sentence
    ? html("p", { class: "quote", dir: "auto" }, ...marked(sentence.text, pattern))
    : html("p", { class: "note" }, "Its sentence is not in this file.");
  const cite = html("cite", {}, paperLink(paper, sentence?.page), ...doiLink(paper));
  return html("li", {}, label && html("span", { class: "label" }, label), text, cite);
}

// Fills `list` a page at a time, and returns the button for more. A view keeps its length on the way Back.
function paged(list, items, draw, size = PAGE_SIZE) {
  const more = html("button", { type: "button", class: "more" });
  function extend(length) {
    const added = html("ul", { class: "quotes" }, ...items.slice(list.children.length, length).map(draw));
    offerCopies(added);
    list.append(...added.children);
    more.textContent = `Show more (${number(items.length - list.children.length)} left)`;
    more.hidden = list.children.length >= items.length;
  }
  more.addEventListener("click", () => {
    const first = list.children.length;
    extend(first + 4 * PAGE_SIZE);
    if (more.closest("dialog")) amendView({ length: list.children.length });
    list.children[first].querySelector("button, a")?.focus({ preventScroll: true });
  });
  extend(size);
  return more;
}

// The mentions of one term, or with no `name` of a whole row, in a group. Those with a sentence come first.
function mentionsOf({ kind, row, name }, group) {
  const terms = data.terms.filter((term) => term.kind === kind && term.row === row && (name === null || term.name === name));
  const all = terms.flatMap((term) => term.mentions);
  const rank = ({ direction }) => (direction ? data.directions.indexOf(direction) : data.directions.length);
  const isCut = ({ sentence }) => Number(!data.sentences.has(sentence));
  const own = all.filter(({ paper }) => paper.group === group);
  return { terms, all, own: own.sort((a, b) => isCut(a) - isCut(b) || rank(a) - rank(b) || a.paper.index - b.paper.index) };
}

// Buttons to the same term in each group. Only the table's own counts are whole where documents were left out.
function acrossGroups(term, all, group) {
  const sizes = data.groups.map(() => 0);
  for (const { paper } of all) sizes[paper.group]++;
  const groups = [...sizes.keys()].filter((each) => sizes[each] || each === group || sizes.length <= 12);
  const bound = data.papers.size < sum(data.sizes) ? "at least " : "";
  const chips = groups.map((each) => {
    const size = countOf(term, each)?.documents;
    const text = `${data.groups[each]}: ${size === undefined ? bound : ""}${number(size ?? sizes[each])}/${number(data.sizes[each])}`;
    return html("li", {}, each === group ? html("strong", {}, text) : opener({ kind: "term", index: term.index, group: each }, text));
  });
  return html("ul", { class: "word-list across" }, ...chips);
}

const countOf = ({ kind, row, name }, group) =>
  data.counts.find((count) => count.group === group && count.kind === kind && count.row === row && count.name === name);

function papersBehind(what, group, length) {
  const { terms, all, own } = mentionsOf(what, group);
  const count = countOf(what, group);
  const size = count?.documents ?? own.length;
  const bound = !count && data.papers.size < sum(data.sizes) ? "at least " : "";
  const place = what.kind === "subject" ? "take up this subject" : what.row ? `have it under ${what.row}` : "use it";
  const list = html("ol", { class: "quotes papers" });
  const label = ({ term, direction }) => (what.name === null ? `n = ${term.name}` : direction);
  const draw = (each) => quotation(data.sentences.get(each.sentence), formsOf(each.term), each.paper, label(each));
  const [term] = what.name === null ? [] : terms;
  const isCut = own.length < size || own.some(({ sentence }) => !data.sentences.has(sentence));
  return [
    `${what.name || what.row} in ${data.groups[group]}`,
    html("p", { class: "total" }, html("strong", {}, `${bound}${number(size)} of ${counted(data.sizes[group], "document")}`), what.name ? ` ${place}.` : " state it."),
    count?.figures ? html("p", { class: "note figures" }, `${count.figures[0].toUpperCase()}${count.figures.slice(1)}.`) : "",
    term?.forms.length && what.kind !== "subject" ? html("p", { class: "note" }, `Also written: ${term.forms.join(", ")}.`) : "",
    term ? acrossGroups(term, all, group) : "",
    own.length < size ? html("p", { class: "warning" }, `${number(size - own.length)} of them are not in this file.`) : "",
    isCut ? leftOut() : "",
    list,
    paged(list, own, draw, length),
  ];
}

views.count = ({ index, length }) => papersBehind(data.counts[index], data.counts[index].group, length);
views.term = ({ index, group, length }) => papersBehind(data.terms[index], group, length);

views.paper = ({ index }) => {
  const paper = data.papers.get(index);
  const belief = paper.probability === null ? "" : ` (probability ${paper.probability})`;
  const name = ({ term, direction }) => html("li", {}, termButton(term, paper.group, direction));
  // Entries that one sentence states stand together above it.
  const stated = ([sentence, mentions]) => {
    const pattern = spelling(mentions.flatMap(({ term }) => [term.name, ...term.forms]));
    const item = quotation(data.sentences.get(sentence), pattern, paper);
    item.prepend(html("ul", { class: "word-list" }, ...mentions.filter(({ term }) => term.name).map(name)));
    if (data.sentences.get(sentence)?.page) item.querySelector("cite").dataset.page = `p. ${data.sentences.get(sentence).page}`;
    return item;
  };
  const line = (title, mentions) => {
    const items = [...Map.groupBy(mentions, ({ sentence }) => sentence)].map(stated);
    const body = items.length ? html("ul", { class: "quotes" }, ...items) : html("p", { class: "note" }, "none found");
    return html("section", { class: "context own" }, html("h3", { dir: "auto" }, title), body);
  };
  const others = paper.mentions.filter(({ term }) => term.kind !== "entry");
  const body = html(
    "div",
    {},
    html("p", { class: "note" }, [`Group: ${data.groups[paper.group] ?? "none"}${belief}`, paper.details].filter(Boolean).join(" · "), ...doiLink(paper)),
    ...data.aspects.map((row) => line(row, entriesOf(paper, row))),
    others.length ? line("counted under", others) : "",
    paper.mentions.some(({ sentence }) => !data.sentences.has(sentence)) ? leftOut() : "",
  );
  offerCopies(body);
  return [paper.citation, body];
};
