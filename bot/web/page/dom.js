// @ts-check
// Building elements. A string always becomes a text node, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {NoInfer<Partial<HTMLElementTagNameMap[Tag]>>} properties
 * @param {...(Node | string | false | undefined)} children those that are empty are left out
 * @returns {NoInfer<HTMLElementTagNameMap[Tag]>}
 */
export function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {WeakMap<Element, {key: string, state: string}>} */
const drawn = new WeakMap();

/**
 * Makes parent's children match the rows. Only a row whose state differs is drawn
 * again, so focus, selected text and screen readers are left in peace.
 * @param {HTMLElement} parent
 * @param {{key: string, state: string, draw: () => HTMLElement}[]} rows
 */
export function reconcile(parent, rows) {
  const wanted = new Map(rows.map((row) => [row.key, row.state]));
  /** @type {Map<string, Element>} */
  const kept = new Map();
  let focused;
  for (const child of [...parent.children]) {
    const was = drawn.get(child);
    if (was && wanted.get(was.key) === was.state) {
      kept.set(was.key, child);
      continue;
    }
    if (child.contains(document.activeElement)) focused = was?.key;
    child.remove();
  }
  for (const [i, row] of rows.entries()) {
    const child = kept.get(row.key) ?? row.draw();
    drawn.set(child, row);
    if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
    // The row itself, not a button in it: that may now do something else.
    if (row.key === focused && child instanceof HTMLElement) {
      child.tabIndex = -1;
      child.focus({ preventScroll: true });
    }
  }
}
