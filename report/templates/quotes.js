// A button on each citation copies the quote with it. An edited sentence is two in one, so it has none.
function offerCopies(within) {
  for (const cite of within.querySelectorAll(".quotes li:has(.quote):not(:has(del, ins)) > cite")) {
    cite.append(html("button", { type: "button", class: "copy", "aria-live": "polite" }, "Copy"));
  }
}

function citedQuote(item) {
  const cite = item.querySelector("cite").cloneNode(true);
  const doi = cite.querySelector(".doi")?.href;
  for (const control of cite.querySelectorAll(".doi, .copy")) control.remove();
  const heading = item.closest("#own .group")?.querySelector("h3"); // it names the document there
  if (heading) cite.prepend(`${heading.textContent}, `);
  return [`“${item.querySelector(".quote").textContent}”`, `— ${cite.textContent.trim()}`, doi].filter(Boolean).join(" ");
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".copy")) return;
  const item = target.closest("li");
  if (!(await copyText(target, citedQuote(item)))) getSelection().selectAllChildren(item);
});

offerCopies(document);
