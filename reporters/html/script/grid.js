// The grids, one for each example, and the legend of causes above them.

/** @typedef {{choice: Choice, only: number, hidePassed: boolean}} View only is the index of a cause, or -1 */

const MAX_IN_LEGEND = 12;

/**
 * @param {Example} example
 * @param {Cell} cell
 * @param {number[]} axes
 */
function pairsOf(example, cell, axes) {
  const valueOf = (/** @type {number} */ axis) => example.axes[axis].values[cell.values[axis]];
  return axes.filter(axis => valueOf(axis) !== "").map(axis => `${example.axes[axis].name}=${valueOf(axis)}`).join(" ");
}

/**
 * @param {Example} example
 * @param {Cell} cell
 * @param {number} only
 * @param {boolean} isDense
 */
function drawCell(example, cell, only, isDense) {
  const causes = (cell.causes ?? []).map(index => data.causes[index]);
  const isShown = only < 0 || causes.includes(data.causes[only]);
  const lead = only >= 0 && isShown ? data.causes[only] : causes[0];
  const letters = causes.map(cause => cause.letter);
  const named = `${example.name} ${pairsOf(example, cell, [...example.axes.keys()])}: ${cell.status}`;
  const title = lead ? `${named}, cause ${letters.join(", ")}` : named;
  const link = el("a", {href: `#cell=${cell.key}`, className: `cell ${cell.status}`, title, ariaLabel: title, tabIndex: -1});
  link.classList.toggle("faded", !isShown);
  if (lead) link.classList.add(`hue${lead.hue}`);
  if (isDense) {
    // There is room for one sign. Only a cell that failed has a letter for it, so that no status relies on colour.
    const more = causes.length > 1 ? "+" : "";
    const sign = lead && cell.status === "failed" ? lead.letter + more : markOf(cell.status);
    link.classList.toggle("long", sign.length > 1);
    link.append(sign);
  } else {
    const shown = letters.length > 3 ? [...letters.slice(0, 2), `+${letters.length - 2}`] : letters;
    link.append(el("span", {}, `${markOf(cell.status)} ${cell.status} `, el("b", {}, shown.join(" "))), el("small", {}, cell.before ?? ""));
  }
  return link;
}

/**
 * @param {Axis} axis
 * @param {string} value
 */
function axisLabel(axis, value) {
  return el("span", {}, el("small", {}, axis.name), ` ${value}`);
}

/**
 * Draws a row's values in one table cell, which stays in view when the grid scrolls.
 * @param {Example} example
 * @param {Row} row
 * @param {number[]} down
 */
function drawRowLabel(example, row, down) {
  const MAX_WIDTH = 24;
  const labels = down.map(index => {
    const axis = example.axes[index];
    const label = axisLabel(axis, axis.values[row.first.values[index]]);
    const longest = Math.max(...axis.values.map(value => value.length));
    label.style.setProperty("--width", `${Math.min(MAX_WIDTH, axis.name.length + 1 + longest)}ch`);
    return label;
  });
  return el("th", {scope: "row"}, el("div", {}, labels));
}

/**
 * @param {Example} example
 * @param {View} view
 */
function drawGrid(example, {choice, only, hidePassed}) {
  const indexOf = (/** @type {string} */ name) => example.axes.findIndex(axis => axis.name === name);
  const across = indexOf(choice.columns);
  const down = choice.rows === EVERY_OTHER ? varyingAxes(example).filter(axis => axis !== across) : [indexOf(choice.rows)];
  const rows = arrange(example.cells.filter(cell => !hidePassed || cell.status !== "passed"), down, across);
  const isDense = rows.some(row => row.columns.some(cells => cells.length > 1));
  const values = example.axes[across]?.values ?? [""];

  const head = el("tr", {}, down.length > 0 ? el("td", {}) : []);
  if (across >= 0) head.append(...values.map(value => el("th", {scope: "col"}, axisLabel(example.axes[across], value))));
  const body = rows.map(row => el("tr", {},
    down.length > 0 ? drawRowLabel(example, row, down) : [],
    values.map((_, column) => el("td", {}, el("div", {}, (row.columns[column] ?? []).map(cell => drawCell(example, cell, only, isDense)))))));
  const table = el("table", {className: `grid ${isDense ? "dense" : "wide"}`, ariaLabel: example.name}, el("thead", {}, head), el("tbody", {}, body));
  addKeys(table);
  return table;
}

/**
 * Adds an example's card to the page, and returns what brings it up to date with the address.
 * @param {Example} example
 * @returns {(address: URLSearchParams, only: number) => void}
 */
function addExample(example) {
  const varying = varyingAxes(example);
  const usual = defaultChoice(example);
  const options = () => varying.map(axis => el("option", {value: example.axes[axis].name}, example.axes[axis].name));
  const columns = el("select", {name: "columns"}, options());
  const rows = el("select", {name: "rows"}, el("option", {value: EVERY_OTHER}, "all other axes"), options());
  const hidePassed = el("input", {type: "checkbox", name: "hide"});
  const area = el("div", {className: "scroll"});
  let choice = usual;
  let drawn = "";

  const choose = () => {
    // Both sides go into the address, since tomorrow's failures may give another default.
    const picked = swapIfSame(example, choice, {columns: columns.value, rows: rows.value});
    changeView({
      [`columns.${example.name}`]: picked.columns,
      [`rows.${example.name}`]: picked.rows,
      [`hide.${example.name}`]: hidePassed.checked ? "passed" : null,
    });
  };
  const isMixed = new Set(example.cells.map(cell => cell.status === "passed")).size > 1;
  const canHide = isMixed && example.cells.length > MAX_WIDE_ROWS;
  const controls = el("div", {className: "controls", onchange: choose},
    varying.length > 1 ? [el("label", {}, "columns ", columns), el("label", {}, "rows ", rows)] : [],
    canHide ? el("label", {}, hidePassed, " hide passed") : []);
  const fixed = pairsOf(example, example.cells[0], [...example.axes.keys()].filter(axis => !varying.includes(axis)));
  const card = el("section", {className: "card"},
    el("div", {className: "bar"}, el("div", {}, el("h2", {}, example.name), el("p", {className: "muted"}, fixed)), controls), area);
  byId("matrix").append(card);

  return (address, only) => {
    choice = choiceIn(example, address, usual);
    const view = {choice, only, hidePassed: canHide && address.has(`hide.${example.name}`)};
    columns.value = choice.columns;
    rows.value = choice.rows;
    hidePassed.checked = view.hidePassed;
    card.hidden = only >= 0 && !example.cells.some(cell => cell.causes?.includes(only));
    // A grid that is left alone keeps its scroll position, and the focus to which a panel returns.
    if (JSON.stringify(view) === drawn) return;
    drawn = JSON.stringify(view);
    area.replaceChildren(drawGrid(example, view));
  };
}

/**
 * Adds the legend to the page, and returns what brings it up to date. Each of its buttons shows one cause.
 * @returns {(only: number) => void}
 */
function addLegend() {
  const buttons = data.causes.map(cause => {
    const button = el("button", {type: "button", title: "Show only this cause"}, letterOf(cause), ` ${cause.title}`);
    button.onclick = () => changeView({only: button.ariaPressed === "true" ? null : cause.key});
    return button;
  });
  const all = el("button", {type: "button", name: "all", onclick: () => changeView({only: null})}, "Show all");
  if (buttons.length > 0) byId("matrix").append(el("div", {className: "legend", role: "group", ariaLabel: "Causes"}, buttons, all));
  return only => {
    all.hidden = only < 0;
    buttons.forEach((button, index) => {
      button.ariaPressed = String(index === only);
      button.hidden = index >= MAX_IN_LEGEND && index !== only;
    });
  };
}
