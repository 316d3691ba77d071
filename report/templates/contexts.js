// A word in context in each group. `data` is described in page_data.py.
const data = JSON.parse(byId("data").textContent);
const dialog = byId("word");
const CUT = "This word’s rates and further examples were left out to keep the file small.";

const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 2 });
const usedIn = (word, group) =>
  `${word.documents[group].toLocaleString("en")} of ${data.sizes[group].toLocaleString("en")} documents`;

// An unused word has a small rate, for the plot's log scales, which should not be read as use.
const rateIn = (word, group) => (word.documents[group] && !word.unmatched?.includes(group) ? word.rates[group] : 0);

function frequency(word, group) {
  const uses = word.uses?.[group];
  const rate = rateIn(word, group) && `${figure(word.rates[group])} per 10,000 words${data.held}`;
  return [uses && `${uses.toLocaleString("en")} ${uses === 1 ? "use" : "uses"}`, rate].filter(Boolean).join(", ");
}

function quotation([, source, ...pieces]) {
  const text = pieces.map((piece, index) => (index % 2 ? html("mark", {}, piece) : piece));
  return html("li", {}, html("p", { class: "quote", dir: "auto" }, ...text), html("cite", {}, source));
}

function contextRow(word, group, highest) {
  const head = html("div", {}, html("h3", { dir: "auto" }, data.groups[group]));
  if (word.rates) {
    const rate = rateIn(word, group);
    head.append(
      html("div", { class: "bar", style: `--width:${(100 * rate) / (highest || 1)}%` }),
      html("p", { class: "note" }, `in ${usedIn(word, group)}`, html("br"), frequency(word, group)),
    );
  }
  const quotes = word.quotes.filter((quote) => quote[0] === group).map(quotation);
  const absence = word.rates && !word.documents[group] ? "Not used in this group." : "No example in this report.";
  const body = quotes.length ? html("ul", { class: "quotes" }, ...quotes) : html("p", { class: "note" }, absence);
  return html("section", { class: "context" }, head, body);
}

function showWord(index) {
  const word = data.words[index];
  const groups = word.rates
    ? [...data.groups.keys()].sort((a, b) => rateIn(word, b) - rateIn(word, a))
    : [...new Set(word.quotes.map((quote) => quote[0]))];
  const highest = word.rates && rateIn(word, groups[0]);
  byId("word-title").textContent = `“${word.text}” in each group`;
  byId("contexts").replaceChildren(...groups.map((group) => contextRow(word, group, highest)));
  if (!word.rates) byId("contexts").append(html("p", { class: "note" }, CUT));
  dialog.showModal();
  dialog.scrollTop = 0;
}

document.addEventListener("click", ({ target }) => {
  const word = target.closest("[data-word]");
  if (word) showWord(Number(word.dataset.word));
  else if (target === dialog || target.closest(".close")) dialog.close();
});
