// What the tests ask of a page. The browser is given this file after each load.

function visible(selector) {
  return [...document.querySelectorAll(selector)].filter(node => node.checkVisibility());
}

function texts(selector) {
  return visible(selector).map(node => node.textContent.trim().replace(/\s+/g, " ")).join("|");
}

function middleOf(selector) {
  const node = visible(selector)[0];
  if (!isInView(node)) node.scrollIntoView({block: "center", inline: "center"});
  const box = node.getClientRects()[0];
  return `${box.left + box.width / 2} ${box.top + box.height / 2}`;
}

// isInView reports whether the start and the end of an element are on the screen, with nothing over them.
function isInView(node) {
  const box = node.getClientRects()[0];
  return [box.left + 4, box.right - 4].every(x => node.contains(document.elementFromPoint(x, box.top + box.height / 2)));
}

function choose(name, value) {
  const select = document.querySelector(`select[name=${name}]`);
  select.value = value;
  select.dispatchEvent(new Event("change", {bubbles: true}));
  return [...select.closest(".controls").querySelectorAll("select")].map(each => each.value).join(" ");
}

function isWiderThanScreen() {
  return [document.documentElement, ...visible("dialog")].some(node => node.scrollWidth > node.clientWidth);
}

// As the Web Content Accessibility Guidelines define them.
function luminance(colour) {
  const [r, g, b] = colour.match(/[\d.]+/g).map(v => v / 255).map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

function contrast(node) {
  let behind = node;
  while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
  const [a, b] = [luminance(getComputedStyle(node).color), luminance(getComputedStyle(behind).backgroundColor)];
  return (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05);
}

function faintText() {
  const hasText = node => [...node.childNodes].some(child => child.nodeType === Node.TEXT_NODE && child.data.trim());
  return visible("body *").filter(node => hasText(node) && contrast(node) < 4.5).map(node => node.outerHTML).join("\n");
}

"";
