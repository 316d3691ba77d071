// Unpacks what page_data.py describes. Whatever reads `data` waits for `ready`.
const data = { terms: [], papers: new Map(), sentences: new Map() };

const readers = {
  head({ words, counts, ...rest }) {
    Object.assign(data, rest);
    data.words = words.map((text) => ({ text, quotes: [] }));
    data.counts = counts.map(([kind, row, name, group, documents, figures]) => ({ kind, row, name, group, documents, figures }));
  },
  term: (kind, row, name, forms) => data.terms.push({ index: data.terms.length, kind, row, name, forms, mentions: [] }),
  paper(index, group, citation, details, year, link, probability, first, triples) {
    const paper = { index, group, citation, details, year, link, probability, mentions: [] };
    for (let at = 0; at < triples.length; at += 3) {
      const [term, sentence, direction] = [data.terms[triples[at]], first + triples[at + 1], data.directions[triples[at + 2] - 1]];
      const mention = { paper, term, sentence, direction };
      paper.mentions.push(mention);
      term.mentions.push(mention);
    }
    data.papers.set(index, paper);
  },
  sentence: (index, paper, text, page) => data.sentences.set(index, { paper: data.papers.get(paper), text, page }),
  word: (index, figures) => Object.assign(data.words[index], figures),
  quote: (word, sentence) => data.words[word].quotes.push(data.sentences.get(sentence)),
};

async function gunzip(element) {
  const characters = atob(element.textContent);
  const bytes = new Uint8Array(characters.length).map((_, at) => characters.charCodeAt(at));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).text();
}

function unpack(text) {
  for (const line of text.trimEnd().split("\n")) {
    const [kind, ...values] = JSON.parse(line);
    readers[kind](...values);
  }
}

// The table and the lists of very many groups come compressed, as markup that the templates have escaped.
if (byId("parts")) byId("parts").outerHTML = await gunzip(byId("parts"));
const ready = gunzip(byId("data")).then(unpack);
const number = (value) => value.toLocaleString("en");
const sum = (values) => values.reduce((a, b) => a + b, 0);
const counted = (size, noun) => `${number(size)} ${noun}${size === 1 ? "" : "s"}`;
const leftOut = () => (byId("left-out").textContent ? html("p", { class: "note" }, byId("left-out").textContent) : "");
