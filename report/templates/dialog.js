// The dialog. Each view in it is an entry of the history, so Back leaves the view and not the report.
const dialog = byId("word");
const views = {}; // by kind, a function from the view to its title and contents
const kept = { ...history.state?.kept }; // what outlives a reload
const fingerprint = byId("data").textContent.slice(-16); // gzip ends with a checksum
const buttons = () => [...byId("contexts").querySelectorAll("button, a")];
let before; // the focus and the scroll position when it opened
let leaving = false;
let pressedOutside = false;

const remember = (values) => history.replaceState({ ...history.state, kept: Object.assign(kept, values) }, "");
const amendView = (values) => history.replaceState({ ...history.state, view: { ...history.state.view, ...values } }, "");

async function showCurrentView() {
  await ready;
  const { view, depth, top = 0, focus } = history.state ?? {};
  leaving = false;
  // A view in the history may be of an earlier report at this address.
  if (!view || history.state.file !== fingerprint) return dialog.close();
  const [title, ...contents] = views[view.kind](view);
  byId("word-title").textContent = title;
  byId("contexts").replaceChildren(...contents);
  byId("back").hidden = depth < 2;
  dialog.dataset.kind = view.kind;
  if (!dialog.open) dialog.showModal();
  (buttons()[focus] ?? dialog.querySelector(".close")).focus();
  dialog.scrollTop = top;
}

function openView(view) {
  const focus = buttons().indexOf(document.activeElement);
  if (dialog.open) history.replaceState({ ...history.state, top: dialog.scrollTop, focus }, "");
  else before = { opener: document.activeElement, top: scrollY };
  history.pushState({ kept, view, file: fingerprint, depth: dialog.open ? history.state.depth + 1 : 1 }, "");
  showCurrentView();
}

function leave(steps = history.state?.depth) {
  if (leaving || !steps) return;
  leaving = true;
  history.go(-steps);
}

// A click lands on the dialog both on its backdrop and at the end of a drag that began in its text.
dialog.addEventListener("pointerdown", ({ target }) => (pressedOutside = target === dialog));
dialog.addEventListener("click", ({ target }) => {
  if (target.id === "back") leave(1);
  else if (target.matches(".close") || (target === dialog && pressedOutside)) leave();
});
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  leave();
});
dialog.addEventListener("close", () => {
  if (dialog.open) return;
  leave(); // a browser may close it unasked
  // Going back to an address with a fragment moves both the focus and the page to that fragment.
  before?.opener.focus({ preventScroll: true });
  scrollTo({ top: before?.top });
});
addEventListener("popstate", () => {
  remember();
  showCurrentView();
});
showCurrentView();
document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-view]");
  if (!control) return;
  event.preventDefault();
  openView(JSON.parse(control.dataset.view));
});

byId("group-menu")?.addEventListener("click", ({ currentTarget }) => currentTarget.hidePopover());
