// A chart in each row that is opened, and the look-up of any tested term. trend_page.py describes the data.
const { by, periods, sizes, terms } = JSON.parse(byId("data").textContent);
const Z = 1.645; // for 90% intervals
const PAGE = 20; // rows that the look-up adds at a time

const percent = (share) => `${Number((100 * share).toPrecision(share > 0.995 ? 3 : 2))}%`;

// Wilson's score interval for a share.
function interval(used, size) {
  const middle = (used + Z ** 2 / 2) / (size + Z ** 2);
  const half = (Z * Math.sqrt((used * (size - used)) / size + Z ** 2 / 4)) / (size + Z ** 2);
  return [Math.max(middle - half, 0), Math.min(middle + half, 1)];
}

// Round shares from 0 to at least `top`.
function shareTicks(top) {
  const power = 10 ** Math.floor(Math.log10(top / 5));
  const step = [1, 2, 5, 10].map((each) => each * power).find((each) => 5 * each >= top);
  return Array.from({ length: Math.ceil(top / step - 1e-9) + 1 }, (_, at) => at * step);
}

function numbersOf(documents) {
  const rows = documents.map((used, at) => [periods[at], used, sizes[at], ...[used / sizes[at], ...interval(used, sizes[at])].map((share) => share.toFixed(5))]);
  return [[by, "documents", "of", "share", "low", "high"], ...rows].map((row) => row.map(String));
}

// The chart carries its own colours and numbers, so that a saved copy is complete.
function chart(name, documents, width) {
  const [left, right, top, bottom] = [62, width - 24, 34, 214];
  const bounds = documents.map((used, at) => interval(used, sizes[at]));
  const ticks = shareTicks(Math.max(...bounds.map(([, high]) => high)));
  const x = (at) => Number((left + 12 + ((right - left - 12) * at) / (periods.length - 1)).toFixed(1));
  const y = (share) => Number((bottom - ((bottom - top) * share) / ticks.at(-1)).toFixed(1));
  const line = (shares) => shares.map((share, at) => `${x(at)},${y(share)}`);
  const text = (across, down, content, more = {}) => svg("text", { x: across, y: down, "text-anchor": "middle", ...more }, content);
  const shares = documents.map((used, at) => used / sizes[at]);
  const gap = x(1) - x(0);
  const every = Math.ceil((7 * Math.max(...periods.map((label) => label.length)) + 10) / gap);
  const band = [...line(bounds.map(([low]) => low)), ...line(bounds.map(([, high]) => high)).reverse()];
  return svg(
    "svg",
    { viewBox: `0 0 ${width} 276`, width, height: 276, role: "img", "font-family": "sans-serif", "font-size": 11, fill: "#1e2227" },
    svg("title", {}, `${name}: share of documents by ${by}`),
    svg("desc", {}, numbersOf(documents).map((row) => row.join("\t")).join("\n")),
    svg("rect", { width, height: 276, fill: "white" }),
    text(left, 17, name, { "text-anchor": "start", "font-size": 14, "font-weight": "bold" }),
    ...ticks.flatMap((tick) => [
      svg("line", { x1: left, x2: right, y1: y(tick), y2: y(tick), stroke: tick ? "#e3e3e3" : "#777" }),
      text(left - 6, y(tick) + 4, percent(tick), { "text-anchor": "end" }),
    ]),
    ...periods.flatMap((label, at) => (at % every ? [] : [text(x(at), bottom + 16, label)])),
    text((left + right) / 2, bottom + 34, by),
    text(-(top + bottom) / 2, 14, "share of documents", { transform: "rotate(-90)" }),
    svg("polygon", { class: "band", points: band.join(" "), fill: "#2479b5", opacity: 0.18 }),
    svg("polyline", { points: line(shares).join(" "), fill: "none", stroke: "#2479b5", "stroke-width": 2 }),
    ...shares.flatMap((share, at) => [
      svg("circle", { cx: x(at), cy: y(share), r: 2.5, fill: "#2479b5" }, svg("title", {}, `${periods[at]}: ${documents[at]} of ${sizes[at]}`)),
      ...(at % Math.ceil(32 / gap) ? [] : [text(x(at), y(share) - 7, percent(share), { "font-size": 10, stroke: "white", "stroke-width": 3, "paint-order": "stroke" })]),
    ]),
    text(8, 269, "Band: 90% interval of each share, for independent documents", { "text-anchor": "start", "font-size": 10, fill: "#555" }),
  );
}

function addChart(row) {
  const { name } = row.dataset;
  const documents = row.dataset.documents.split(" ").map(Number);
  const drawn = (width) => chart(name, documents, width);
  const file = name.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60);
  const actions = {
    "Save as SVG": () => download(`${file}.svg`, "image/svg+xml", new XMLSerializer().serializeToString(drawn(640))),
    "Save numbers as CSV": () => downloadCsv(`${file}.csv`, numbersOf(documents)),
    "Copy numbers": ({ target }) => copyText(target, delimited(numbersOf(documents), "\t")),
  };
  const buttons = Object.entries(actions).map(([label, onclick]) => Object.assign(html("button", { type: "button" }, label), { onclick }));
  row.firstElementChild.after(html("div", { class: "chart" }, drawn(Math.min(Math.max(row.clientWidth, 340), 640)), ...buttons));
}

// The same markup as curves.html.
function termRow([forms, direction, documents, course, q]) {
  const shares = documents.map((used, at) => used / sizes[at]);
  const path = shares.map((share, at) => `${(100 * at) / (shares.length - 1)},${30 - (30 * share) / Math.max(...shares)}`).join(" ");
  const spark = svg("svg", { viewBox: "0 0 100 30", preserveAspectRatio: "none", "aria-hidden": true },
    svg("polygon", { points: `0,30 ${path} 100,30` }), svg("polyline", { points: path }));
  const points = documents.map((used, at) => html("li", {}, html("small", {}, periods[at]), ` ${percent(shares[at])} `, html("small", {}, `${used.toLocaleString("en")} of ${sizes[at].toLocaleString("en")}`)));
  return html("details", { class: direction, "data-name": forms[0], "data-documents": documents.join(" ") },
    html("summary", {},
      html("span", { dir: "auto" }, `${forms[0]} `, html("small", {}, direction === "none" ? "no trend shown" : direction)),
      html("span", { class: "spark" }, spark, html("small", {}, periods[0]), html("small", {}, periods.at(-1))),
      html("span", { class: "course" }, course)),
    html("p", { class: "note" }, `q-value ${q}. Counts ${forms.map((form) => `“${form}”`).join(", ")}. With --terms it gets its slope and sentences.`),
    html("ul", { class: "points" }, ...points));
}

// Case, accents, spaces and hyphens make no difference.
const bare = (text) => text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
let keys, matching;

function lookUp() {
  const [query, direction] = [bare(byId("query").value), byId("direction").value];
  if (query) keys ??= terms.map(([forms]) => forms.map(bare));
  const closeness = (at) => (!query || keys[at].includes(query) ? 2 : Number(keys[at].some((key) => key.includes(query))));
  const ranked = terms.map((term, at) => [term, !direction || term[1] === direction ? closeness(at) : 0]);
  matching = [2, 1].flatMap((wanted) => ranked.filter(([, rank]) => rank === wanted).map(([term]) => term));
  byId("matches").textContent = matching.length
    ? `${matching.length.toLocaleString("en")} of ${terms.length.toLocaleString("en")} terms.`
    : "No tested term matches. Rare terms and function words are not tested; --terms shows any word or phrase.";
  byId("terms").replaceChildren();
  showMore();
}

function showMore() {
  const list = byId("terms");
  list.append(...matching.slice(list.children.length, list.children.length + PAGE).map(termRow));
  byId("more").hidden = list.children.length === matching.length;
}

document.addEventListener("toggle", ({ target }) => target.dataset.documents && !target.querySelector(".chart") && addChart(target), true);
byId("query").addEventListener("input", lookUp);
byId("direction").addEventListener("change", lookUp);
byId("more").addEventListener("click", showMore);
lookUp();
