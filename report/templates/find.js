// Find searches all that the file holds: concepts, words, papers, sentences, and the rest of the page.
const FOUND_EACH = 5;
const [finder, found] = [byId("find"), byId("found")];

function likeness(first, second) {
  const pairs = (text) => new Set(Array.from(` ${text}`, (letter, at) => letter + (text[at] ?? " ")));
  const [mine, theirs] = [first, second].map((text) => pairs(text.toLowerCase()));
  return (2 * [...mine].filter((pair) => theirs.has(pair)).length) / (mine.size + theirs.size);
}

function search(typed, pattern) {
  const whole = new RegExp(`^\\P{L}*${pattern.source}\\P{L}*$`, "iu");
  // Whole names come before those that only hold the typed one.
  const named = (items, names, size) =>
    items
      .filter((item) => names(item).some((name) => has(name, pattern)))
      .map((item) => ({ item, isWhole: names(item).some((name) => has(name, whole)) }))
      .sort((a, b) => b.isWhole - a.isWhole || size(b.item) - size(a.item));
  const terms = data.terms.filter((term) => term.kind !== "word" || term.row);
  const words = named([...data.words.keys()], (at) => [data.words[at].text, ...Object.keys(data.words[at].forms ?? {})], (at) => -at);
  return {
    terms: named(terms, (term) => [term.name, ...term.forms], (term) => term.mentions.length).map(({ item }) => item),
    words: words.map(({ item }) => item),
    word: words[0]?.isWhole ? words[0].item : undefined,
    papers: [...data.papers.values()].filter(paperTest(typed)),
    sentences: [...data.sentences.values()].filter(({ text }) => has(text, pattern)),
    sections: [...document.querySelectorAll("main > section")].filter((section) => has(section.innerText, pattern)),
  };
}

function termResult(term) {
  const groups = [...Map.groupBy(term.mentions, ({ paper }) => paper.group)].sort((a, b) => b[1].length - a[1].length);
  const where = groups.slice(0, 3).map(([group, own]) => `${data.groups[group]} ${number(countOf(term, group)?.documents ?? own.length)}`);
  const row = term.kind === "subject" ? "subject" : term.row;
  return html("li", {}, termButton(term, groups[0][0]), " ", html("span", { class: "note" }, `${row}: ${where.join(", ")}${groups[3] ? ", …" : ""}`));
}

function resultList(title, items, kind, draw, size = FOUND_EACH) {
  if (!items.length) return "";
  const list = html("ul", { class: kind });
  return html("section", {}, html("h3", {}, `${title} (${number(items.length)})`), list, paged(list, items, draw, size));
}

function nothingFound(typed) {
  const scored = data.words.map(({ text }, index) => [likeness(typed, text), index]);
  const near = scored.filter(([score]) => score > 0.55).sort((a, b) => b[0] - a[0]).slice(0, FOUND_EACH);
  const held = `${counted(data.papers.size, "citation")} and ${counted(data.sentences.size, "sentence")}`;
  return [
    html("p", {}, `“${typed}” is not in this file. It holds ${held}, not the documents’ whole text.`),
    near.length ? html("ul", { class: "word-list" }, html("li", {}, "Near it:"), ...near.map(([, at]) => html("li", {}, wordButton(at)))) : "",
  ];
}

function answer() {
  const typed = finder.value.trim();
  let pattern = spelling([typed]);
  found.hidden = !typed;
  let results = pattern && search(typed, pattern);
  const isEmpty = () => !results || ["terms", "words", "sentences", "sections"].every((kind) => !results[kind].length);
  if (pattern && isEmpty()) results = search(typed, (pattern = spelling([typed], true)));
  const described = contrast?.seek(results?.word) ?? [];
  if (isEmpty() && !results?.papers.length) return found.replaceChildren(...nothingFound(typed), leftOut());
  const item = (...children) => html("li", {}, ...children);
  const sectionLink = (section) => item(html("a", { href: `#${section.id}` }, section.querySelector("h2")?.textContent ?? "Table"));
  found.replaceChildren(
    resultList("Concepts", results.terms, "plain", termResult),
    resultList("Words", results.words, "word-list", (index) => item(wordButton(index)), 2 * FOUND_EACH),
    described.length ? html("p", { class: "note" }, ...described) : "",
    resultList("Documents", results.papers, "plain", (paper) => item(paperLink(paper), " ", html("span", { class: "note" }, data.groups[paper.group] ?? ""))),
    resultList("Sentences", results.sentences, "quotes", (sentence) => quotation(sentence, pattern, sentence.paper, data.groups[sentence.paper.group])),
    resultList("On this page", results.sections, "word-list", sectionLink, 2 * FOUND_EACH),
    leftOut(),
  );
}

// Searching a large file takes a moment, so it waits for a pause in the typing.
let pending;
finder.addEventListener("input", () => {
  clearTimeout(pending);
  pending = setTimeout(() => ready.then(answer), 120);
});
finder.addEventListener("click", () => (found.hidden = !finder.value.trim()));
finder.addEventListener("keydown", async (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  clearTimeout(pending);
  await ready;
  answer();
  if (!found.hidden) found.querySelector("section :is([data-word], [data-view], a)")?.click();
});
byId("finder").addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  found.hidden = true;
  finder.focus();
});
document.addEventListener("click", ({ target }) => {
  if (!dialog.contains(target) && (!target.closest("#finder") || target.closest("a:not(.doi, [data-view])"))) found.hidden = true;
});
document.addEventListener("focusin", ({ target }) => target.closest("main") && (found.hidden = true));
