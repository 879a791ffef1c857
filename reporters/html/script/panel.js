// The panel of a cell or a probe: a tab of details, and one for each of its files.

/** @typedef {{kind: string, key: string, panel: Panel}} Subject kind is "cell" or "probe" */

/**
 * Returns the panel's content. A cell opens on its details, and a probe on its log.
 * @param {Subject} subject
 * @param {string | null} fileName
 */
async function drawPanel({kind, key, panel}, fileName) {
  const isProbe = kind === "probe";
  const file = panel.files.find(each => each.name === fileName) ?? (isProbe ? panel.files[0] : undefined);
  const head = el("div", {className: "bar"},
    el("h2", {id: "panel-title"}, panel.title, el("span", {className: `chip ${panel.look}`}, panel.verdict)),
    el("button", {type: "button", name: "close", onclick: leavePanel}, "Close"));
  const body = file ? await drawFile(file, panel) : [];

  /** @type {(name: string, file?: StoredFile) => HTMLElement} */
  const tab = (name, of) => el("a", {
    className: "tab",
    href: `#${new URLSearchParams(of ? {[kind]: key, file: of.name} : {[kind]: key})}`,
    ariaCurrent: String(of === file),
  }, name);
  const tabs = el("nav", {className: "tabs"}, isProbe ? [] : tab("details"), panel.files.map(each => tab(each.name, each)));
  if (isProbe) return [head, el("dl", {}, factsOf(panel)), tabs, ...body];
  return [head, tabs, ...(file ? body : [await drawDetails(panel)])];
}

/**
 * @param {string} name
 * @param {Child} content
 */
function fact(name, content) {
  return [el("dt", {}, name), el("dd", {}, content)];
}

/** @param {Panel} panel */
function factsOf(panel) {
  return (panel.facts ?? []).flatMap(([name, text]) => fact(name, el("span", {className: "lines"}, text)));
}

/** @param {Panel} panel */
async function drawDetails(panel) {
  const nights = (panel.nights ?? []).map(status => el("span", {className: status, title: status}, markOf(status)));
  const lock = el("span", {className: "lock"}, await pack(panel.lock ?? ""));
  const command = addCopyButton(el("div", {className: "command"}, el("code", {}, `${panel.repro} `, lock)));
  const failures = (panel.failures ?? []).map(drawFailure);
  if (panel.unlisted) failures.push(el("li", {className: "muted"}, `and ${panel.unlisted} more; see the log or the JSON result`));
  return el("div", {className: "details"},
    el("dl", {}, fact("reproduce", command), fact("recent runs", el("span", {className: "nights"}, nights)), factsOf(panel)),
    failures.length > 0 ? el("ul", {className: "failures"}, failures) : []);
}

/** @param {Failure} failure */
function drawFailure(failure) {
  const cause = findCause(failure.cause);
  const link = cause ? el("a", {href: `#cause=${cause.key}`, title: "Go to its cause"}, letterOf(cause)) : [];
  const excerpt = failure.excerpt
    ? el("details", {}, el("summary", {}, "From the log"), drawLog(failure.excerpt, [failure.message]))
    : [];
  return el("li", {},
    el("p", {}, link, " ", el("b", {}, failure.test ?? ""), " ", el("span", {className: "muted"}, failure.tags)),
    el("pre", {className: "quote"}, failure.message),
    excerpt);
}

/**
 * @param {StoredFile} file
 * @param {Panel} panel
 */
async function drawFile(file, panel) {
  const embedded = file.href ? data.texts[file.path] : undefined;
  if (!file.href) {
    return [el("p", {className: "about"}, "This file was not there when the page was written: ", el("code", {}, file.path))];
  }
  const whole = el("a", {href: file.href, target: "_blank", rel: "noreferrer"}, `Open the whole file (${file.size})`);
  if (!embedded) return [el("p", {className: "about"}, "The page does not hold this file. ", whole)];

  const text = await unpack(embedded.packed);
  const sought = panel.sought ?? (panel.failures ?? []).map(failure => failure.message);
  const log = drawLog(text, sought);
  log.dataset.opensAt = embedded.part === "start" || file.name !== "log" ? "start" : "end";
  const count = text.split("\n").length;
  const extent = {start: `Its first ${count} lines. `, end: `Its last ${count} lines. `, whole: ""}[embedded.part ?? "whole"];
  return [el("p", {className: "about"}, extent, whole), log];
}

/**
 * Draws a log, and marks the lines that hold one of the sought texts.
 * @param {string} text
 * @param {string[]} sought
 */
function drawLog(text, sought) {
  const MAX_SOUGHT = 100;
  const needles = [...new Set(sought.map(each => each.trim()))].filter(each => each !== "").slice(0, MAX_SOUGHT);
  const log = el("pre", {className: "log", tabIndex: 0});
  for (const line of text.split("\n")) {
    log.append(needles.some(needle => line.includes(needle)) ? el("mark", {}, line) : line, "\n");
  }
  log.normalize();
  return log;
}

/**
 * Scrolls an open log to the line that says why, or else to its end.
 * @param {HTMLElement} dialog
 */
function scrollLog(dialog) {
  const log = dialog.querySelector('.log[data-opens-at="end"]');
  if (!log) return;
  const marked = log.querySelector("mark");
  log.scrollTop = marked ? marked.offsetTop - log.clientHeight / 2 : log.scrollHeight;
}
