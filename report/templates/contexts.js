// A word in context in each group.
const CUT = "This word’s rates and further examples were left out to keep the file small.";

const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 2 });
const usedIn = (word, group) => `${number(word.documents[group])} of ${counted(data.sizes[group], "document")}`;

// An unused word has a small rate, for the plot's log scales, which should not be read as use.
const rateIn = (word, group) => (word.documents[group] && !word.unmatched?.includes(group) ? word.rates[group] : 0);

function frequency(word, group) {
  const uses = word.uses?.[group];
  const rate = rateIn(word, group) && `${figure(word.rates[group])} per 10,000 words${data.held}`;
  return [uses && counted(uses, "use"), rate].filter(Boolean).join(", ");
}

// The word's forms, the commonest first, with their shares of its uses in one group or in all.
function formShares(word, group) {
  const counts = Object.entries(word.forms).map(([form, uses]) => [form, group === undefined ? sum(uses) : uses[group]]);
  const total = sum(counts.map(([, uses]) => uses));
  // Forms are read from a sample, and a few uses out of many give no share.
  const isEnough = total >= 20 || total === (group === undefined ? sum(word.uses ?? []) : word.uses?.[group]);
  const share = (uses) => (uses < 0.01 * total ? " <1%" : ` ${Math.round((100 * uses) / total)}%`);
  const seen = counts.filter(([, uses]) => uses).sort((a, b) => b[1] - a[1]);
  return seen.map(([form, uses]) => form + (isEnough ? share(uses) : ""));
}

function wordButton(index) {
  return html("button", { type: "button", "data-word": index }, data.words[index].text);
}

function contextRow(word, group, highest) {
  const head = html("div", {}, html("h3", { dir: "auto" }, data.groups[group]));
  const count = countOf({ kind: "word", row: "", name: word.text }, group);
  if (word.rates) {
    const rate = rateIn(word, group);
    const documents = word.term ? opener({ kind: "term", index: word.term.index, group }, usedIn(word, group)) : usedIn(word, group);
    head.append(
      html("div", { class: "bar", style: `--width:${(100 * rate) / (highest || 1)}%` }),
      html("p", { class: "note" }, "in ", documents, html("br"), frequency(word, group)),
    );
  }
  const forms = word.forms ? formShares(word, group) : [];
  if (forms.length) head.append(html("p", { class: "note forms" }, `as ${forms.slice(0, 3).join(", ")}${forms[3] ? ", …" : ""}`));
  if (count) head.append(html("p", { class: "note listed" }, count.figures));
  word.pattern ??= spelling([word.text, ...Object.keys(word.forms ?? {})]);
  const quotes = word.quotes.filter(({ paper }) => paper.group === group).map((sentence) => quotation(sentence, word.pattern));
  const absence = word.rates && !word.documents[group] ? "Not used in this group." : "No example in this report.";
  const body = quotes.length ? html("ul", { class: "quotes" }, ...quotes) : html("p", { class: "note" }, absence);
  return html("section", { class: "context" }, head, body);
}

// The groups in `first` lead, and `lead` is a sentence about them. The rest follow by rate.
views.word = ({ index, first = [], lead }) => {
  const word = data.words[index];
  word.term = data.terms.find(({ kind, row, name }) => kind === "word" && !row && name === word.text);
  const groups = word.rates ? [...data.groups.keys()].sort((a, b) => rateIn(word, b) - rateIn(word, a)) : word.quotes.map(({ paper }) => paper.group);
  const highest = word.rates && rateIn(word, groups[0]);
  const order = new Set([...groups.filter((group) => first.includes(group)), ...groups]);
  const body = html("div", {}, lead ? html("p", {}, lead) : "");
  if (word.forms) body.append(html("p", { class: "note merged" }, `Counted as one word: ${formShares(word).join(", ")}.`));
  body.append(...[...order].map((group) => contextRow(word, group, highest)), word.rates ? "" : html("p", { class: "note" }, CUT));
  offerCopies(body);
  return [`“${word.text}” in each group`, body];
};

document.addEventListener("click", ({ target }) => {
  const word = target.closest("[data-word]");
  if (!word || word.closest("#contrast") || (word.matches("mark") && isSelecting())) return;
  if (word.closest("#found") && contrast) return contrast.open(Number(word.dataset.word));
  const group = word.closest(".group")?.id.replace("group-", "");
  openView({ kind: "word", index: Number(word.dataset.word), first: group ? [group - 1] : [] });
});
