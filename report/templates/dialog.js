// The dialog. Each view in it is an entry of the history, so Back leaves the view and not the report.
const dialog = byId("word");
const views = {}; // by kind, a function from the view to its title and contents
const kept = { ...history.state?.kept }; // what outlives a reload
let before; // the focus and the scroll position when it opened
let leaving = false;
let pressedOutside = false;

const remember = (values) => history.replaceState({ ...history.state, kept: Object.assign(kept, values) }, "");

function showCurrentView() {
  const { view, depth } = history.state ?? {};
  const shown = view && views[view.kind](view);
  leaving = false;
  if (!shown) return dialog.close();
  const [title, ...contents] = shown;
  byId("word-title").textContent = title;
  byId("contexts").replaceChildren(...contents);
  byId("back").hidden = depth < 2;
  if (!dialog.open) dialog.showModal();
  dialog.querySelector(".close").focus();
  dialog.scrollTop = 0;
}

function openView(view) {
  if (!dialog.open) before = { opener: document.activeElement, top: scrollY };
  history.pushState({ kept, view, depth: dialog.open ? history.state.depth + 1 : 1 }, "");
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
addEventListener("DOMContentLoaded", showCurrentView);

byId("group-menu")?.addEventListener("click", ({ currentTarget }) => currentTarget.hidePopover());
