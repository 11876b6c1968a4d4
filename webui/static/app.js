// Gestures, confirmations, toasts and keys. This runs after redraw.js, and uses its helpers.

const TOAST_MILLISECONDS = 8000;
const UNDO_MILLISECONDS = 20000;
const EARLIER_TOASTS = 3;

// One gesture does one thing. By the second click of a double click, another row may have slid under the pointer.
function stop(event) {
  event.preventDefault();
  event.stopPropagation();
}
let lastActed = false;
on("click", (event) => {
  const acts = event.target.closest("button:not([data-repeats])");
  if (acts?.matches(".htmx-request") || (event.detail > 1 && (acts || lastActed))) return stop(event);
  lastActed = Boolean(acts);
}, { capture: true });
on("keydown", (event) => event.repeat && event.key === "Enter" && !event.target.matches("textarea") && stop(event), { capture: true });
on("submit", (event) => event.target.matches(".htmx-request[hx-post]:not([hx-sync], .setting)") && stop(event), { capture: true });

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

// The review dialog opens when the server has filled it, and closes once its button has been answered.
on("htmx:afterSwap", ({ target }) => {
  if (!target.matches("#review")) return;
  target.showModal();
  target.addEventListener("close", () => target.open || target.replaceChildren(), { once: true });
});
on("htmx:afterRequest", ({ detail }) => detail.successful && detail.elt.closest("#review")?.close());

// A new toast does not take away the Undo of the one before.
on("htmx:beforeSwap", ({ detail: { target, requestConfig, shouldSwap } }) => {
  if (!shouldSwap || !(target.matches("#toast"))) return;
  const [used, last] = [requestConfig.elt.closest(".toasts .notice"), find("#toast .notice:has([hx-post])")];
  if (last && last !== used) find("#earlier").append(last);
  if (used) used.hidden = true;
  for (const old of findAll("#earlier .notice:not([hidden])").slice(0, -EARLIER_TOASTS)) old.remove();
});
on("erased", () => findAll(".toasts .notice:has([hx-post], .detail)").forEach((notice) => notice.remove()));

function hideLater(notice) {
  const canUndo = notice.querySelector("[hx-post]");
  // Anything with more to read stays until it is dismissed.
  if (!canUndo && notice.querySelector(".detail")) return;
  const hide = () => (find(".toasts").matches(":hover, :focus-within") ? hideLater(notice) : notice.remove());
  setTimeout(hide, canUndo ? UNDO_MILLISECONDS : TOAST_MILLISECONDS);
}
on("changed", () => findAll("#toast .good").forEach(hideLater));

on("click", (event) => {
  event.target.closest("[data-dismiss]")?.closest(".notice").remove();
});

on("change", ({ target }) => {
  if (!target.matches("#choose-all")) return;
  for (const box of findAll("[data-tick]")) box.checked = target.checked;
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
    const way = findAll("[data-escape]").at(-1);
    if (!drafts.has(way?.closest("form"))) way?.click();
  } else if (key === "Enter" && modified) {
    target.form?.requestSubmit();
  } else if ((key === "ArrowDown" || key === "ArrowUp") && target.matches("#query, .cover")) {
    event.preventDefault();
    const stops = findAll("#query, .cover");
    stops[stops.indexOf(target) + (key === "ArrowDown" ? 1 : -1)]?.focus();
  }
});
