// Small helpers for the page. Text is always set as text, never parsed as markup.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
export const query = () => new URLSearchParams(location.search);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Show a message in an element, or hide the element if there is none. */
export function say(element, text) {
  if (element.textContent !== (text ?? "")) element.textContent = text ?? "";
  element.hidden = !text;
}

/** Listen on elements that match, including those that arrive later. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

/** Put in the server's new HTML, keeping the focus and whatever the visitor has unfolded. */
export function swap(element, html) {
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  const unfolded = $$("details[open]", element).map((details) => details.id);
  element.innerHTML = html;
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** Replace the address's settings, without adding to the history. */
export function setAddress(pairs) {
  const next = new URLSearchParams(pairs);
  if (query().get("embed") === "1") next.set("embed", "1");
  const text = `${next}`.replace(/%3A|%2C/g, decodeURIComponent);
  history.replaceState(null, "", location.pathname + (text && `?${text}`));
}

export function download(name, blob) {
  const link = make("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const unsaved = new Map(); // for browsers that refuse storage, as some do inside a frame
export const memory = {
  get(key) {
    try {
      return unsaved.has(key) ? unsaved.get(key) : JSON.parse(localStorage.getItem(`driftlab:${key}`));
    } catch {
      return null;
    }
  },
  set(key, value) {
    try {
      if (value === null) localStorage.removeItem(`driftlab:${key}`);
      else localStorage.setItem(`driftlab:${key}`, JSON.stringify(value));
    } catch {
      unsaved.set(key, value);
    }
  },
};

on("click", "[data-copy]", async (button) => {
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // The clipboard API needs HTTPS, which a classroom's address seldom has.
  await (navigator.clipboard?.writeText(source.textContent) ?? Promise.reject()).catch(() =>
    document.execCommand("copy"),
  );
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
});

// On a phone the menu scrolls; start with the current page in view.
const current = $("nav [aria-current]");
if (current) current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 2;
