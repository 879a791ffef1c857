// All that a reader has chosen is in the address, after the #. It is spelled with names and never with positions, so a
// link means the same in tomorrow's report:
//
//   cell=ID   probe=KEY   file=NAME      the panel that is open, and its tab
//   cause=SIGNATURE                      the cause that was jumped to
//   only=SIGNATURE                       the cause that the grids show
//   columns.EXAMPLE=AXIS   rows.EXAMPLE=AXIS   hide.EXAMPLE=passed

/** @typedef {Record<string, string | null>} Changes null takes a parameter out */

/** @type {Changes} */
const NO_PLACE = {cell: null, probe: null, file: null, cause: null};

function readAddress() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {Changes} changes */
function addressWith(changes) {
  const address = readAddress();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) address.delete(name);
    else address.set(name, value);
  }
  // With its colon as it is, the address of a cause is also the ID of its card.
  const hash = address.toString().replaceAll("%3A", ":");
  return location.href.split("#")[0] + (hash ? `#${hash}` : "");
}

/** @param {URLSearchParams} address */
function namesPanel(address) {
  return address.has("cell") || address.has("probe");
}

/**
 * Goes to a place from which Back returns.
 * @param {Changes} changes
 */
function visit(changes) {
  history.pushState({overPage: !namesPanel(readAddress())}, "", addressWith({...NO_PLACE, ...changes}));
  show();
}

/**
 * Changes the address, and adds no step to the browser's history.
 * @param {Changes} changes
 */
function adjust(changes) {
  history.replaceState(history.state, "", addressWith(changes));
  show();
}

/**
 * Changes what the grids show. A link to that view should lead to them, and not to the cause that was read before.
 * @param {Changes} changes
 */
function changeView(changes) {
  adjust({cause: null, ...changes});
}

/** Closes the panel as Back would, unless Back would leave the page. */
function leavePanel() {
  if (!namesPanel(readAddress())) return;
  if (history.state?.overPage) history.back();
  else adjust(NO_PLACE);
}

/**
 * Follows a link within the page, and keeps the view that the reader has chosen.
 * @param {MouseEvent} event
 */
function followLink(event) {
  const link = /** @type {Element} */ (event.target).closest('a[href^="#"]');
  const wantsNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!(link instanceof HTMLAnchorElement) || wantsNewTab) return;
  event.preventDefault();
  const changes = Object.fromEntries(new URLSearchParams(link.hash.slice(1)));
  if (link.classList.contains("tab")) {
    adjust({file: null, ...changes});
    return;
  }
  visit(changes);
  if (!namesPanel(readAddress())) jump();
}

/** Scrolls to the cause that the address names, or else to the grids if it has a view of them. */
function jump() {
  const address = readAddress();
  const cause = findCause(address.get("cause"));
  if (!cause) {
    const hasView = [...address.keys()].some(name => /^(only$|columns\.|rows\.)/.test(name));
    if (hasView && byId("notice").hidden) byId("matrix").scrollIntoView();
    return;
  }
  const card = byId(`cause=${cause.key}`);
  card.scrollIntoView();
  card.focus({preventScroll: true});
}
