// The server draws every page. This file updates one in place, keeping what the user is in the middle of.

const find = (selector) => document.querySelector(selector);
const findAll = (selector, inside = document) => [...inside.querySelectorAll(selector)];
const on = (name, handle, options) => document.addEventListener(name, handle, options);
const redraw = () => htmx.trigger("#page", "outdated");

// A form that the user is filling in is a draft, and no update may touch it.
const drafts = new WeakSet();
for (const name of ["input", "submit"]) {
  on(name, ({ target }) => target.closest("form") && drafts.add(target.closest("form")));
}
on("changed", ({ target }) => {
  drafts.delete(target);
  if (target.matches("form:has([type=file])")) target.reset();
  if (target.closest(".bulk, dialog")) for (const box of findAll("[data-tick]")) box.checked = false;
});

// A form's `id` property is hidden by a field of that name.
const idOf = (element) => element.getAttribute("id");

function mayChange(old, fresh) {
  if (!(old instanceof Element) || idOf(old) !== idOf(fresh)) return true;
  if (drafts.has(old)) {
    for (const list of findAll("select[data-follows]:not(:focus)", old)) followOptions(list, fresh);
    return false;
  }
  const isTick = old.matches("[data-tick]") && old.value === fresh.value;
  return !isTick && !old.matches("button.htmx-request");
}

// A list whose choices depend on the form's other fields.
function followOptions(list, form) {
  const { value } = list;
  list.replaceChildren(...form.querySelector(`[name=${list.name}]`).options);
  list.value = value;
}

// A panel or an editor takes the focus when it appears, and hands it back when it goes.
const focusTakers = () => findAll("[data-focus]");
const nameOf = (taker) => idOf(taker.closest("[id]"));
let opener = "";

function focusLast(takers) {
  const taker = takers.at(-1);
  taker?.focus();
  taker?.setSelectionRange?.(taker.value.length, taker.value.length);
}
focusLast(focusTakers());
find("[data-scroll-to]")?.scrollIntoView({ block: "center" });

// Opening a panel is one step in the browser's history, so that Back closes it.
let shownAddress = location.href;

function recordPanel(wasOpen) {
  const [before, now] = [shownAddress, location.href];
  shownAddress = now;
  if (history.state?.travelling) return history.replaceState({}, "");
  if (!wasOpen && find(".drawer") && before !== now) {
    history.replaceState({}, "", before);
    history.pushState({}, "", now);
    underPanel = before;
  } else if (wasOpen && !find(".drawer") && now === underPanel) {
    history.back();
  }
}
let underPanel = "";

addEventListener("popstate", (event) => {
  // htmx would load the page anew, and lose its ticks and drafts.
  event.stopImmediatePropagation();
  if (location.href.split("#")[0] === shownAddress.split("#")[0]) return;
  history.replaceState({ travelling: true }, "");
  for (const form of findAll("form[hx-get]")) drafts.delete(form);
  redraw();
});

function morph(page, next) {
  const [focused, wasOpen] = [document.activeElement, Boolean(find(".drawer"))];
  const before = focusTakers().map(nameOf);
  const nodes = Idiomorph.morph(page, next, { callbacks: { beforeNodeMorphed: mayChange } });
  const appeared = focusTakers().filter((taker) => !before.includes(nameOf(taker)));
  if (appeared.length) {
    if (!focused.closest(".drawer")) opener = idOf(focused) ?? "";
    focusLast(appeared);
  } else if (!focused.isConnected) {
    (find(".drawer") ?? document.getElementById(opener))?.focus({ preventScroll: true });
  }
  recordPanel(wasOpen);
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
  if (detail.verb !== "get") return;
  // Leave out of the address the filters that are unset, or half typed, as a date in the year 20 is.
  for (const [name, value] of [...detail.formData]) {
    if (value === "" || detail.elt.elements?.[name]?.validity?.valid === false) detail.formData.delete(name);
  }
});

on("htmx:beforeRequest", (event) => {
  const unseen = document.hidden || !event.target.offsetParent;
  if (event.target.matches("[data-polls]") && unseen) event.preventDefault();
});

// While memtray is away the page says so, and keeps trying.
let retry;
function noteSilence() {
  find("#offline")?.removeAttribute("hidden");
  clearTimeout(retry);
  retry = setTimeout(() => find("#page") && redraw(), 3000);
}
on("htmx:sendError", noteSilence);
on("htmx:afterRequest", ({ detail }) => detail.successful && find("#offline")?.toggleAttribute("hidden", true));

on("htmx:responseError", async ({ detail: { xhr, requestConfig } }) => {
  if (xhr.status !== 401) return noteSilence();
  // memtray was restarted. It did nothing of what was asked, so asking again is safe.
  const { verb, path, elt } = requestConfig;
  if (await signIn()) htmx.ajax(verb, path, { source: elt });
  else location.reload();
});
