// The server draws every page. This file updates one in place, and adds keys, confirmations and toasts.

const TOAST_MILLISECONDS = 8000;
const find = (selector) => document.querySelector(selector);
const on = (name, handle) => document.addEventListener(name, handle);

// A form that the user is filling in is a draft, and no update may touch it.
const drafts = new WeakSet();
for (const name of ["input", "submit"]) {
  on(name, ({ target }) => target.closest("form") && drafts.add(target.closest("form")));
}
on("changed", ({ target }) => {
  drafts.delete(target);
  if (target.querySelector("[type=file]")) target.reset();
});

let opener = "";

function morph(page, next) {
  const focused = document.activeElement;
  let wanted = null;
  const callbacks = {
    beforeNodeMorphed: (old, fresh) => !(drafts.has(old) && old.id === fresh.id),
    beforeAttributeUpdated: (name) => name !== "open",
    afterNodeAdded: (node) => {
      wanted ??= node.matches?.("[data-focus]") ? node : node.querySelector?.("[data-focus]");
    },
  };
  const nodes = Idiomorph.morph(page, next, { callbacks });
  if (wanted) {
    opener = focused.id || opener;
    wanted.focus();
    wanted.setSelectionRange?.(wanted.value.length, wanted.value.length);
  } else if (!focused.isConnected) {
    document.getElementById(opener)?.focus({ preventScroll: true });
  }
  return nodes;
}

htmx.defineExtension("morph", {
  handleSwap: (style, page, fragment) => style === "morph" && morph(page, fragment.children),
});

// An input method's half-typed syllables are not a query.
for (const name of ["input", "compositionend"]) {
  on(name, (event) => event.isComposing || event.target.dispatchEvent(new Event("typed", { bubbles: true })));
}

on("htmx:configRequest", ({ detail }) => {
  // Leave unset filters out of the address.
  for (const [name, value] of [...detail.formData]) {
    if (detail.verb === "get" && value === "") detail.formData.delete(name);
  }
});

on("htmx:beforeRequest", (event) => {
  const unseen = document.hidden || !event.target.offsetParent;
  if (event.target.matches("[data-polls]") && unseen) event.preventDefault();
});

on("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) find("#offline").hidden = true;
});
for (const name of ["htmx:sendError", "htmx:responseError"]) {
  on(name, () => (find("#offline").hidden = false));
}

on("htmx:confirm", (event) => {
  const { question, elt, issueRequest } = event.detail;
  if (!question) return;
  event.preventDefault();
  const dialog = find("#confirm");
  find("#confirm-question").textContent = question;
  find("#confirm-yes").textContent = elt.ariaLabel ?? elt.textContent;
  dialog.returnValue = "";
  dialog.addEventListener("close", () => dialog.returnValue && issueRequest(true), { once: true });
  dialog.showModal();
});

let toastTimer;
function hideToastLater() {
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => {
    const toast = find("#toast");
    // An error, or anything with more to read, stays until it is dismissed.
    if (toast.matches(":hover, :focus-within")) hideToastLater();
    else if (!toast.querySelector(".error, .detail")) toast.replaceChildren();
  }, TOAST_MILLISECONDS);
}
on("changed", hideToastLater);

on("click", (event) => {
  event.target.closest("[data-dismiss]")?.closest(".notice").remove();
});

on("change", ({ target }) => {
  if (target.id !== "choose-all") return;
  for (const box of document.querySelectorAll("input[form=bulk]")) box.checked = target.checked;
});

for (const name of ["dragenter", "dragleave", "drop"]) {
  on(name, (event) => event.target.closest?.(".dropzone")?.classList.toggle("over", name === "dragenter"));
}

on("keydown", (event) => {
  if (event.isComposing || find("dialog[open]")) return;
  const { key, target } = event;
  const modified = event.ctrlKey || event.metaKey;
  const typing = target.matches("textarea, select, input:not([type=checkbox], [type=range])");
  if (key === "/" && !typing && !modified) {
    event.preventDefault();
    if (find("#query")) find("#query").select();
    else find("#nav-search").click();
  } else if (key === "Escape") {
    find("[data-escape]")?.click();
  } else if (key === "Enter" && modified) {
    target.form?.requestSubmit();
  } else if ((key === "ArrowDown" || key === "ArrowUp") && target.matches("#query, .cover")) {
    event.preventDefault();
    const stops = [...document.querySelectorAll("#query, .cover")];
    stops[stops.indexOf(target) + (key === "ArrowDown" ? 1 : -1)]?.focus();
  }
});
