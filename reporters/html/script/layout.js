// Which axes a grid has across and down. An axis is its index in the example's.

/** As the choice of rows: one row for each combination of the other axes. No axis has this name. */
const EVERY_OTHER = "*";
const MAX_WIDE_ROWS = 24;
const MAX_COLUMNS = 12;

/** @typedef {{columns: string, rows: string}} Choice names of axes */
/** @typedef {{first: Cell, columns: Cell[][]}} Row */

/** @param {Example} example */
function varyingAxes(example) {
  return [...example.axes.keys()].filter(axis => example.axes[axis].values.length > 1);
}

/**
 * Sorts cells into rows by the axes that go down, and each row into columns by the axis across, which may be -1.
 * @param {Cell[]} cells
 * @param {number[]} down
 * @param {number} across
 */
function arrange(cells, down, across) {
  /** @type {Map<string, Row>} */
  const rows = new Map();
  for (const cell of cells) {
    const key = down.map(axis => cell.values[axis]).join();
    const row = rows.get(key) ?? {first: cell, columns: []};
    rows.set(key, row);
    const column = cell.values[across] ?? 0;
    row.columns[column] ??= [];
    row.columns[column].push(cell);
  }
  /** @type {(x: Row, y: Row) => number} */
  const order = (x, y) => down.map(axis => x.first.values[axis] - y.first.values[axis]).find(gap => gap !== 0) ?? 0;
  return [...rows.values()].sort(order);
}

/**
 * Ranks axes by how well their values separate the cells that pass from the rest, then by their length.
 * @param {Example} example
 * @param {number[]} axes
 */
function mostTelling(example, axes) {
  const impurities = example.axes.map((_, axis) => {
    let impurity = 0;
    for (const {columns: [cells]} of arrange(example.cells, [axis], -1)) {
      const passed = cells.filter(cell => cell.status === "passed").length;
      impurity += passed * (cells.length - passed) / cells.length;
    }
    return Math.round(impurity * 1000);
  });
  return [...axes].sort((a, b) => impurities[a] - impurities[b] || example.axes[b].values.length - example.axes[a].values.length);
}

/**
 * @param {Example} example
 * @returns {Choice}
 */
function defaultChoice(example) {
  const ranked = mostTelling(example, varyingAxes(example));
  if (ranked.length === 0) return {columns: "", rows: EVERY_OTHER};
  const across = ranked.find(axis => example.axes[axis].values.length <= MAX_COLUMNS) ?? ranked[0];
  const others = ranked.filter(axis => axis !== across);
  const isLong = arrange(example.cells, others, across).length > MAX_WIDE_ROWS;
  const hasOneAxisDown = isLong || others.length === 1;
  return {columns: example.axes[across].name, rows: hasOneAxisDown ? example.axes[others[0]].name : EVERY_OTHER};
}

/**
 * Returns the choice that the address has for an example, as far as this run has those axes.
 * @param {Example} example
 * @param {URLSearchParams} address
 * @param {Choice} usual
 * @returns {Choice}
 */
function choiceIn(example, address, usual) {
  const names = varyingAxes(example).map(axis => example.axes[axis].name);
  const columns = names.find(name => name === address.get(`columns.${example.name}`)) ?? usual.columns;
  const rows = [EVERY_OTHER, ...names].find(name => name === address.get(`rows.${example.name}`)) ?? usual.rows;
  return {columns, rows: rows === columns ? EVERY_OTHER : rows};
}

/**
 * Returns the choice after one side has been given an axis. If the other side had that axis, the two swap.
 * @param {Example} example
 * @param {Choice} before
 * @param {Choice} picked
 * @returns {Choice}
 */
function swapIfSame(example, before, picked) {
  if (picked.columns !== picked.rows) return picked;
  if (before.rows !== EVERY_OTHER) return {columns: before.rows, rows: before.columns};
  const other = varyingAxes(example).find(axis => example.axes[axis].name !== picked.rows) ?? 0;
  return {columns: example.axes[other].name, rows: picked.rows};
}
