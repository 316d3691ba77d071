// Patterns that find a term in any spelling: case, accents, hyphens, plurals, British or American.
const [BETWEEN, BETWEEN_WORDS] = ["[^\\p{L}\\p{N}]?", "[^\\p{L}\\p{N}]{0,4}"];
const EDGE = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\p{N}]"; // scripts that put spaces between words
// A "-" stands for BETWEEN. No two alternatives match the same text, or a long search could take exponential time.
const VARIANTS = { e: "(?:[ao]-)?e", or: "o-u?r", ter: "t-(?:e-r|r-e)", ber: "b-(?:e-r|r-e)", og: "o-g(?:ue)?", s: "[sz]", l: "ll?" };

// Drops accents and keeps the length, so that a match's place holds in the text as written.
const unaccented = (text) => text.replace(/[\u00c0-\u024f\u1e00-\u1eff]/g, (letter) => letter.normalize("NFD")[0]);
const wordsOf = (text) => unaccented(text.normalize("NFC")).toLowerCase().match(/[\p{L}\p{M}]+|\p{N}+/gu) ?? [];

function wordPattern(word) {
  const stem = word.length > 3 ? word.replace(/ies$/, "y").replace(/(?<![siu])s$/, "") : word;
  const plural = /^\p{N}/u.test(stem) ? "" : "(?:e?s)?";
  if (stem.length < 5) return [...stem].join(BETWEEN).replace(/y$/, "(?:y|ie)") + plural;
  const american = stem.replace(/[ao]e/g, "e").replace(/our/g, "or").replace(/([tb])re/g, "$1er").replace(/ogue/, "og");
  const parts = american.replace(/z/g, "s").replace(/ll/g, "l").match(/or|ter|ber|og|./gu);
  const pattern = parts.map((part) => VARIANTS[part] ?? part).join("-");
  return pattern.replace(/y$/, "(?:y|ie)").replaceAll("-", BETWEEN) + plural;
}

// Matches any of `texts` as whole words, or with `isOpen` as the start of one. Null if they have no letter or digit.
function spelling(texts, isOpen = false) {
  const phrases = texts.map(wordsOf).filter((words) => words.length).sort((a, b) => b.length - a.length);
  const pattern = phrases.map((words) => words.map(wordPattern).join(BETWEEN_WORDS)).join("|");
  const [start, end] = [`(?:(?<!${EDGE})|(?!${EDGE}))`, isOpen ? "" : `(?:(?!${EDGE})|(?<!${EDGE}))`];
  return pattern ? new RegExp(`${start}(?:${pattern})${end}`, "iu") : null;
}

const has = (text, pattern) => pattern.test(unaccented(text));

// The text as nodes, with each match marked.
function marked(text, pattern) {
  if (!pattern) return [text];
  let position = 0;
  const nodes = [...unaccented(text).matchAll(new RegExp(pattern, "giu"))].flatMap(({ index, 0: found }) => {
    const before = text.slice(position, index);
    position = index + found.length;
    return [before, html("mark", {}, text.slice(index, position))];
  });
  return [...nodes, text.slice(position)];
}
