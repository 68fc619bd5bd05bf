// Building elements. Text only ever enters a page here, and only as text.
/* exported byId, control, el, svg, fill, duration, copier, reveal, paged */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
const control = (id) => /** @type {HTMLInputElement | HTMLSelectElement} */ (byId(id));

/**
 * Gives a visible stand-in to control characters, and to those that turn the text around.
 * @param {string} text
 */
function printable(text) {
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (found) =>
    found < " " ? String.fromCharCode(0x2400 + found.charCodeAt(0)) : "\ufffd");
}

/**
 * @template {Element} T
 * @param {T} parent
 * @param {(Child | Child[])[]} children
 */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) {
    if (child) parent.append(typeof child === "string" ? printable(child) : child);
  }
  return parent;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} classes
 * @param {(Child | Child[])[]} children
 */
function el(tag, classes, ...children) {
  const node = document.createElement(tag);
  if (classes) node.className = classes;
  return fill(node, ...children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | number>} attributes
 */
function svg(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return node;
}

/** @param {number} ms */
function duration(ms) {
  if (ms < 1000) return `${Math.max(ms, 0)} ms`;
  return ms < 120_000 ? `${Math.round(ms / 100) / 10} s` : `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

/**
 * Makes `button` copy the element before it.
 * @param {HTMLElement} button
 */
function copier(button) {
  button.hidden = false;
  button.onclick = () => {
    const source = /** @type {Element} */ (button.previousElementSibling);
    // A page served over plain HTTP has no clipboard, but the text can still be selected for the reader.
    getSelection()?.selectAllChildren(source);
    navigator.clipboard?.writeText(source.textContent ?? "").then(() => fill(button, t("Copied")), () => {});
  };
  return button;
}

/**
 * Scrolls `box` until `node` shows. `scrollIntoView` would move the whole page too.
 * @param {HTMLElement} box
 * @param {Element | null | undefined} node
 */
function reveal(box, node) {
  if (!node) return;
  const outer = box.getBoundingClientRect();
  const inner = node.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 3;
}

/**
 * The items near `around`, with buttons for the rest, so that a long text costs no more than a short one.
 * @template T
 * @param {T[]} items
 * @param {(item: T, index: number) => Child | Child[]} draw
 */
function paged(items, draw, around = 0, size = 400) {
  let from = Math.max(0, Math.min(around - size / 2, items.length - size));
  let to = from + size;
  const slice = (/** @type {number} */ start, /** @type {number} */ end) =>
    el("div", "", items.slice(start, end).flatMap((item, index) => draw(item, start + index)));
  const earlier = el("button", "more", t("Show earlier"));
  const later = el("button", "more", t("Show more"));
  const update = () => {
    earlier.hidden = from === 0;
    later.hidden = to >= items.length;
  };
  earlier.onclick = () => {
    const end = from;
    from = Math.max(0, from - size);
    earlier.after(slice(from, end));
    update();
  };
  later.onclick = () => {
    later.before(slice(to, to + size));
    to += size;
    update();
  };
  update();
  return [earlier, slice(from, to), later];
}
