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
  if (target.matches("form:has([type=file])")) target.reset();
});

// A form's `id` property is hidden by a field of that name.
const idOf = (element) => element.getAttribute("id");

// A panel or an editor takes the focus when it appears, and hands it back when it goes.
const focusTakers = () => [...document.querySelectorAll("[data-focus]")];
const nameOf = (taker) => idOf(taker.closest("[id]"));
let opener = "";

function focusLast(takers) {
  const taker = takers.at(-1);
  taker?.focus();
  taker?.setSelectionRange?.(taker.value.length, taker.value.length);
}
focusLast(focusTakers());

function morph(page, next) {
  const focused = document.activeElement;
  const before = focusTakers().map(nameOf);
  const callbacks = {
    beforeNodeMorphed: (old, fresh) => !(drafts.has(old) && idOf(old) === idOf(fresh)),
  };
  const nodes = Idiomorph.morph(page, next, { callbacks });
  const appeared = focusTakers().filter((taker) => !before.includes(nameOf(taker)));
  if (appeared.length) {
    if (!focused.closest(".drawer")) opener = idOf(focused) ?? "";
    focusLast(appeared);
  } else if (!focused.isConnected) {
    (find(".drawer") ?? document.getElementById(opener))?.focus({ preventScroll: true });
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
  if (detail.successful) find("#offline")?.toggleAttribute("hidden", true);
});
for (const name of ["htmx:sendError", "htmx:responseError"]) {
  on(name, () => find("#offline").removeAttribute("hidden"));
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
  if (!target.matches("#choose-all")) return;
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
    // A stray key must not throw a draft away.
    const way = [...document.querySelectorAll("[data-escape]")].at(-1);
    if (!drafts.has(way?.closest("form"))) way?.click();
  } else if (key === "Enter" && modified) {
    target.form?.requestSubmit();
  } else if ((key === "ArrowDown" || key === "ArrowUp") && target.matches("#query, .cover")) {
    event.preventDefault();
    const stops = [...document.querySelectorAll("#query, .cover")];
    stops[stops.indexOf(target) + (key === "ArrowDown" ? 1 : -1)]?.focus();
  }
});
