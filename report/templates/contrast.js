// The contrast plot of two groups: x is the log ratio of a word's rates, y the log of their mean.
function contrastPlot(plot) {
  const Z90 = 1.645;
  const MARGIN = { left: 44, right: 10, top: 30, bottom: 44 };
  const HINT = "Point at a word, or focus the plot and use the arrow keys. Click or press Enter for its contexts.";
  const menus = [byId("first"), byId("second")];
  const cursor = svg("g", { "pointer-events": "none" });
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = `12px ${getComputedStyle(plot).fontFamily}`;
  let pair = (kept.pair ?? []).map((name) => data.groups.indexOf(name));
  if (pair.length < 2 || pair.includes(-1)) pair = [0, 1];
  let points = [];
  let current, sought, frame;
  const pointOf = (index) => points.find((point) => point.index === index);

  function measure(word, index) {
    const [first, second] = pair;
    if (!word.rates || !(rateIn(word, first) || rateIn(word, second))) return [];
    // A word that one group never uses is plotted on the side of the other, however small that group is.
    const [left, right] = pair.map((group, side) => rateIn(word, group) || Math.min(word.rates[group], rateIn(word, pair[1 - side]) / 1.5));
    const ratio = Math.log(right / left);
    const margin = Z90 * Math.hypot(word.errors[first], word.errors[second]);
    const rate = (left + right) / 2;
    const side = Number(ratio > 0);
    const clear = Math.abs(ratio) > margin && word.documents[pair[side]] > 1;
    const strength = (Math.abs(ratio) - margin) * Math.sqrt(rate);
    return [{ word, index, ratio, margin, rate, side, clear, strength }];
  }

  function makeFrame() {
    const width = plot.clientWidth || 720;
    const height = Math.min(560, Math.max(400, width * 0.62));
    const reach = Math.max(1, ...points.map((point) => Math.abs(point.ratio))) * 1.12;
    const heights = points.length ? points.map((point) => Math.log(point.rate)) : [0];
    const [low, high] = [Math.min(...heights) - 0.2, Math.max(...heights) + 0.3];
    const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
    const x = (ratio) => left + ((right - left) * (Math.max(-reach, Math.min(reach, ratio)) + reach)) / (2 * reach);
    const y = (rate) => bottom - ((bottom - top) * (Math.log(rate) - low)) / (high - low);
    return { width, height, reach, left, right, top, bottom, x, y };
  }

  function axes() {
    const { reach, left, right, top, bottom, x, y } = frame;
    const text = (attributes, words) => svg("text", { class: "axis", "text-anchor": "middle", ...attributes }, words);
    const nodes = [];
    const ratios = reach < 2.4 ? [1, 2, 5] : x(1) - x(0) > 36 ? [1, 3, 10, 30, 100, 300, 1000] : [1, 10, 100, 1000];
    for (const ratio of ratios.filter((ratio) => Math.log(ratio) < reach * 0.96)) {
      for (const at of new Set([x(Math.log(ratio)), x(-Math.log(ratio))])) {
        nodes.push(svg("line", { class: ratio === 1 ? "even" : "", x1: at, x2: at, y1: top, y2: bottom }));
        nodes.push(text({ x: at, y: bottom + 16 }, ratio === 1 ? "equal" : `${ratio}×`));
      }
    }
    for (const rate of [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000]) {
      if (y(rate) < top || y(rate) > bottom) continue;
      nodes.push(svg("line", { x1: left, x2: right, y1: y(rate), y2: y(rate) }));
      nodes.push(text({ x: left - 5, y: y(rate) + 4, "text-anchor": "end" }, rate));
    }
    const room = Math.floor((right - left) / 15) - 3;
    const [first, second] = pair.map((group) => {
      const letters = [...data.groups[group]];
      return letters.length > room ? `${letters.slice(0, room - 1).join("")}…` : letters.join("");
    });
    nodes.push(
      text({ x: (left + right) / 2, y: bottom + 36 }, "times as frequent as in the other group"),
      text({ transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)` }, "uses per 10,000 words"),
      text({ class: "side", x: left, y: 16, "text-anchor": "start" }, `← ${first}`),
      text({ class: "side", x: right, y: 16, "text-anchor": "end" }, `${second} →`),
    );
    return nodes;
  }

  // Labels go to the strongest words first, wherever they cover no other label and no filled or named point.
  function labels(candidates) {
    const around = ({ x, y }) => ({ left: x - 3, right: x + 3, top: y - 3, bottom: y + 3 });
    const taken = [...points.filter((point) => point.clear), ...candidates].map(around);
    const free = (box) =>
      box.left > frame.left && box.right < frame.width &&
      taken.every((t) => t.left > box.right || t.right < box.left || t.top > box.bottom || t.bottom < box.top);
    return candidates.flatMap((point) => {
      const width = ruler.measureText(point.word.text).width;
      const beside = [[6, -5.5], [-6 - width, -5.5]];
      const box = [...(point.side ? beside : beside.reverse()), [-width / 2, -17], [-width / 2, 5]]
        .map(([dx, dy]) => ({ left: point.x + dx, right: point.x + dx + width, top: point.y + dy, bottom: point.y + dy + 11 }))
        .find(free);
      if (!box) return [];
      taken.push({ ...box, left: box.left - 3, right: box.right + 3, top: box.top - 1, bottom: box.bottom + 1 });
      const style = point.clear ? "label" : "label faint";
      return [svg("text", { class: style, x: box.left, y: box.bottom - 1.5, "data-word": point.index }, point.word.text)];
    });
  }

  function leaderList(leaders, side) {
    const items = leaders.slice(0, 14).map(({ index }) => html("li", {}, wordButton(index)));
    const list = items.length ? html("ul", { class: "word-list" }, ...items) : html("p", { class: "note" }, "No word is clearly more frequent here.");
    return html("div", {}, html("h3", {}, `More in ${data.groups[pair[side]]}`), list);
  }

  function draw() {
    points = data.words.flatMap(measure).sort((a, b) => a.ratio - b.ratio);
    frame = makeFrame();
    for (const point of points) Object.assign(point, { x: frame.x(point.ratio), y: frame.y(point.rate) });
    const strongest = points.filter((point) => point.clear).sort((a, b) => b.strength - a.strength);
    const leaders = [0, 1].map((side) => strongest.filter((point) => point.side === side));
    const unclear = points.filter((point) => !point.clear);
    const each = Math.round(frame.width / 30);
    const dots = [...unclear, ...strongest].map(({ x, y, clear, side }) =>
      svg("circle", { cx: x, cy: y, r: clear ? 3.2 : 2.2, class: clear ? menus[side].id : "" }),
    );
    const named = leaders.flatMap((list) => list.slice(0, each));
    const score = (point) => (Math.abs(point.ratio) + 0.3) * Math.sqrt(point.rate);
    named.push(...unclear.sort((a, b) => score(b) - score(a)).slice(0, 2 * each + 3 - named.length));
    plot.setAttribute("viewBox", `0 0 ${frame.width} ${frame.height}`);
    plot.replaceChildren(...axes(), ...dots, ...labels(named), cursor);
    byId("leaders").replaceChildren(...leaders.map(leaderList));
    sought = pointOf(sought?.index);
    select(pointOf(current?.index));
  }

  function select(point) {
    current = point;
    plot.style.cursor = point ? "pointer" : "";
    cursor.replaceChildren();
    for (const label of plot.querySelectorAll("[data-word]")) label.style.opacity = label.dataset.word === `${point?.index}` ? 0 : "";
    byId("readout").replaceChildren(...(point ? described(point) : [HINT]));
    if (!point) return;
    const { word, ratio, margin, x, y } = point;
    const anchor = x < 120 ? "start" : x > frame.width - 90 ? "end" : "middle";
    cursor.append(
      svg("line", { class: "interval", x1: frame.x(ratio - margin), x2: frame.x(ratio + margin), y1: y, y2: y }),
      svg("circle", { class: "ring", cx: x, cy: y, r: 6 }),
      svg("text", { class: "label side", x, y: y - 11, "text-anchor": anchor }, word.text),
    );
  }

  function described({ word, ratio, margin, side }) {
    const [more, less] = side ? [pair[1], pair[0]] : pair;
    const times = (shift) => figure(Math.exp(Math.abs(ratio) + shift));
    return [
      html("strong", {}, word.text),
      rateIn(word, less)
        ? ` is ${times(0)} times as frequent in ${data.groups[more]}${data.held} (90% interval ${times(-margin)} to ${times(margin)}).`
        : ` is used in ${data.groups[more]}, and not used in ${data.groups[less]}${word.documents[less] ? data.held : ""}.`,
      ` It is in ${usedIn(word, more)} there, and in ${usedIn(word, less)} in ${data.groups[less]}.`,
    ];
  }

  function open(index) {
    const lead = pointOf(index) && html("p", {}, ...described(pointOf(index))).textContent;
    openView({ kind: "word", index, first: pair, lead });
  }

  function unplotted(word) {
    const neither = `is counted in neither ${data.groups[pair[0]]} nor ${data.groups[pair[1]]}${data.held}`;
    return [html("strong", {}, word.text), word.rates ? ` ${neither}.` : `. ${CUT}`];
  }

  // Rings the word that Find was asked for, and returns a sentence about it.
  function seek(index) {
    sought = pointOf(index);
    select(sought);
    return sought ? described(sought) : index === undefined ? [] : unplotted(data.words[index]);
  }

  function pointAt({ target, offsetX, offsetY }) {
    if (target.dataset.word) return pointOf(Number(target.dataset.word));
    const distance = (point) => Math.hypot(point.x - offsetX, point.y - offsetY);
    return points.filter((point) => distance(point) < 18).sort((a, b) => distance(a) - distance(b))[0];
  }

  plot.addEventListener("pointermove", (event) => select(pointAt(event) ?? sought));
  plot.addEventListener("pointerleave", () => sought && select(sought));
  plot.addEventListener("click", (event) => {
    event.stopPropagation();
    select(pointAt(event));
    if (current) open(current.index);
  });
  plot.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1, ArrowUp: 1, ArrowDown: -1 }[event.key];
    const order = /Up|Down/.test(event.key) ? [...points].sort((a, b) => a.rate - b.rate) : points;
    if (step) select(order.at(current ? (order.indexOf(current) + step) % order.length : Math.min(step, 0)));
    else if (event.key === "Enter" && current) open(current.index);
    else return;
    event.preventDefault();
  });

  byId("contrast").addEventListener("click", ({ target }) => target.dataset.word && open(Number(target.dataset.word)));

  menus.forEach((menu, side) => {
    menu.append(...data.groups.map((name, group) => html("option", { value: group }, name)));
    menu.value = pair[side];
    menu.addEventListener("change", () => {
      if (menus[0].value === menus[1].value) menus[1 - side].value = pair[side];
      pair = menus.map(({ value }) => Number(value));
      remember({ pair: pair.map((group) => data.groups[group]) });
      draw();
    });
  });
  addEventListener("resize", () => plot.clientWidth !== frame.width && draw());
  draw();
  return { seek, open };
}

let contrast;
if (byId("plot")) ready.then(() => (contrast = contrastPlot(byId("plot"))));
