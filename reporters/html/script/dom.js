// Building elements.

/** @typedef {Node | string | (Node | string)[]} Child */

/**
 * Builds an element. A string child becomes a text node, so nothing from a log is ever parsed.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) node.append(child);
  return node;
}

/** @param {string} id of an element that the template always has */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Returns a cause's mark and letter, in its colour.
 * @param {Cause} cause
 */
function letterOf(cause) {
  return el("span", {className: `letter ${cause.status} hue${cause.hue}`}, `${markOf(cause.status)} ${cause.letter}`);
}
