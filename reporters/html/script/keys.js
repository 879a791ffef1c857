// Moving in a grid with the keyboard. A grid is one stop for Tab, and the arrow keys go to the cell that lies that way.

/** @type {Record<string, {x: number, y: number}>} */
const DIRECTIONS = {ArrowLeft: {x: -1, y: 0}, ArrowRight: {x: 1, y: 0}, ArrowUp: {x: 0, y: -1}, ArrowDown: {x: 0, y: 1}};

/** @param {HTMLTableElement} table */
function addKeys(table) {
  const cells = [...table.querySelectorAll("a")];
  if (cells.length === 0) return;
  let current = cells.find(cell => !cell.matches(".passed, .faded")) ?? cells[0];
  current.tabIndex = 0;

  table.addEventListener("focusin", event => {
    current.tabIndex = -1;
    current = /** @type {HTMLAnchorElement} */ (event.target);
    current.tabIndex = 0;
  });
  table.addEventListener("keydown", event => {
    if (event.altKey || event.ctrlKey || event.metaKey) return; // Alt+Left is Back
    if (event.key === " ") {
      event.preventDefault();
      current.click();
      return;
    }
    const next = cellFor(event.key, current, cells);
    if (!next) return;
    event.preventDefault();
    next.focus({preventScroll: true});
    bringIntoView(next, table);
  });
}

/**
 * Returns the cell to which a key leads, which is the same at an edge, or undefined for any other key.
 * @param {string} key
 * @param {HTMLAnchorElement} from
 * @param {HTMLAnchorElement[]} cells
 */
function cellFor(key, from, cells) {
  const inRow = cells.filter(cell => cell.closest("tr") === from.closest("tr"));
  if (key === "Home") return inRow[0];
  if (key === "End") return inRow[inRow.length - 1];
  const direction = DIRECTIONS[key];
  if (!direction) return undefined;

  // A square of a dense grid wraps its cells, so the way is judged by where they are drawn.
  const ASIDE = 1000; // how much worse it is to leave one's line than to go further along it
  const start = from.getBoundingClientRect();
  let best = {cell: from, distance: Infinity};
  for (const cell of direction.x === 0 ? cells : inRow) {
    const box = cell.getBoundingClientRect();
    const right = box.left - start.left;
    const below = box.top - start.top;
    const ahead = right * direction.x + below * direction.y;
    const distance = direction.x === 0 ? ahead * ASIDE + Math.abs(right) : ahead + Math.abs(below) * ASIDE;
    if (ahead > 1 && distance < best.distance) best = {cell, distance};
  }
  return best.cell;
}

/**
 * Scrolls a cell out from under the labels, which stay where they are.
 * @param {HTMLElement} cell
 * @param {HTMLTableElement} table
 */
function bringIntoView(cell, table) {
  const GAP = 4;
  const area = /** @type {HTMLElement} */ (table.parentElement);
  area.style.scrollPaddingLeft = `${(cell.closest("tr")?.querySelector("th")?.offsetWidth ?? 0) + GAP}px`;
  area.style.scrollPaddingTop = `${(table.tHead?.offsetHeight ?? 0) + GAP}px`;
  area.scrollIntoView({block: "nearest"}); // with its column labels; it is never taller than the screen
  cell.scrollIntoView({block: "nearest", inline: "nearest"});
}
