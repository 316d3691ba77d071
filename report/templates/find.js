// Which of the report's words a typed one is, under any of its forms, and which are near it.
const folded = (text) => (text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");
const spellings = data.words.map((word) => [word.text, ...Object.keys(word.forms ?? {})].map(folded));
const singular = (text) => text.replace(/ies\b/g, "y").replace(/(?<=\w\w[^s])s\b/g, "");

function likeness(typed, spelling) {
  if (spelling.startsWith(typed)) return 2 + typed.length / spelling.length;
  const [shorter, longer] = [typed, spelling].sort((a, b) => a.length - b.length);
  if (` ${longer} `.includes(` ${shorter} `)) return 1 + shorter.length / longer.length;
  const pairs = (text) => new Set(Array.from(` ${text}`, (letter, at) => letter + (text[at] ?? " ")));
  const [mine, theirs] = [typed, spelling].map(pairs);
  return (2 * [...mine].filter((pair) => theirs.has(pair)).length) / (mine.size + theirs.size);
}

// `match` is an index into `data.words`, or -1. `near` has a few others, the nearest first.
function findWord(text) {
  const typed = folded(text);
  if (!typed) return { match: -1, near: [] };
  const tests = [(own) => own[0] === typed, (own) => own.includes(typed), (own) => own.map(singular).includes(singular(typed))];
  const match = tests.map((test) => spellings.findIndex(test)).find((index) => index >= 0) ?? -1;
  const near = spellings
    .map((own, index) => ({ index, score: Math.max(...own.map((spelling) => likeness(typed, spelling))) }))
    .filter(({ index, score }) => index !== match && score > (match < 0 ? 0.6 : 1))
    .sort((a, b) => b.score - a.score);
  return { match, near: near.slice(0, 5).map(({ index }) => index) };
}
