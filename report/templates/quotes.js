// A button on each citation copies the quote with it. An altered sentence has one for each of its versions.
function offerCopies(within) {
  const button = (label, omit) => html("button", { type: "button", class: "copy", "aria-live": "polite", "data-omit": omit }, label);
  for (const cite of within.querySelectorAll(".quotes li:has(.quote) > cite")) {
    if (cite.parentNode.dataset.oldCite) cite.append(button("Copy old", "ins"), button("Copy new", "del"));
    else cite.append(button("Copy", ""));
  }
}

// `omit` is the tag of the words that the wanted version lacks.
function citedQuote(item, omit) {
  const copy = item.cloneNode(true);
  const doi = copy.querySelector(".doi")?.href;
  for (const node of copy.querySelectorAll(`.doi, .copy${omit && `, ${omit}`}`)) node.remove();
  const source = (omit === "ins" ? item.dataset.oldCite : item.dataset.cite) ?? copy.querySelector("cite").textContent;
  return [`“${copy.querySelector(".quote").textContent.trim()}”`, `— ${source.trim()}`, doi].filter(Boolean).join(" ");
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("cite .copy")) return;
  const item = target.closest("li");
  if (!(await copyText(target, citedQuote(item, target.dataset.omit)))) getSelection().selectAllChildren(item);
});

offerCopies(document);
