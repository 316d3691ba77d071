// Users' text reaches the page only through `append`, which never parses it.
const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const isSelecting = () => !getSelection().isCollapsed;

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// A spreadsheet would run text that starts like a formula.
const defused = (text) => (/^\s*[=+\-@]/.test(text) ? `'${text}` : text);
const field = (text) => (/[",;\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
const delimited = (rows, separator) => rows.map((row) => row.map(defused).map(field).join(separator) + "\r\n").join("");
const downloadCsv = (name, rows) => download(name, "text/csv", `\ufeff${delimited(rows, ",")}`);

// Copies `text`, and `markup` for programs that take HTML. The button says whether it worked, which is returned.
async function copyText(button, text, markup) {
  const label = (button.dataset.label ??= button.textContent);
  const forms = Object.entries({ "text/plain": text, "text/html": markup }).filter(([, content]) => content);
  setTimeout(() => (button.textContent = label), 3000);
  try {
    const blobs = forms.map(([type, content]) => [type, new Blob([content], { type })]);
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
    button.textContent = "Copied";
    return true;
  } catch {
    // A page served without HTTPS has no clipboard.
    button.textContent = "Selected: copy it by hand";
    return false;
  }
}
