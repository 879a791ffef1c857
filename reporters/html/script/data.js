// The page's data, as data.go and panel.go write it.

/** @typedef {{key: string, aliases: string[], letter: string, hue: number, title: string, status: string}} Cause */
/** @typedef {{name: string, values: string[]}} Axis */
/** @typedef {{key: string, values: number[], status: string, before?: string, causes?: number[], details: number}} Cell */
/** @typedef {{name: string, axes: Axis[], cells: Cell[]}} Example */
/** @typedef {{packed: string, part?: "start" | "end"}} Embedded */
/** @typedef {{name: string, path: string, href?: string, size?: string}} StoredFile */
/** @typedef {{test?: string, message: string, tags: string, cause: string, excerpt?: string}} Failure */

/**
 * @typedef {object} Panel
 * @property {string} title
 * @property {string} look
 * @property {string} verdict
 * @property {string[]} [nights]
 * @property {Failure[]} [failures]
 * @property {number} [unlisted]
 * @property {[string, string][]} [facts]
 * @property {StoredFile[]} files
 * @property {string[]} [sought]
 * @property {string} [repro]
 * @property {string} [lock]
 */

/**
 * @typedef {object} Data
 * @property {Record<string, string>} marks
 * @property {Cause[]} causes
 * @property {Example[]} examples
 * @property {string[]} details
 * @property {Record<string, number>} probes
 * @property {Record<string, Embedded>} texts
 */

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");

/** @param {string} status */
function markOf(status) {
  return data.marks[status] ?? "?";
}

/**
 * Finds a cause by the key of this run, or by one that an earlier run gave it.
 * @param {string | null} key
 */
function findCause(key) {
  return data.causes.find(cause => cause.key === key) ?? data.causes.find(cause => cause.aliases.includes(key ?? ""));
}

/**
 * Returns the panel of a cell or a probe, if this run has it.
 * @param {string} kind "cell" or "probe"
 * @param {string} key
 * @returns {Promise<Panel | undefined>}
 */
async function findPanel(kind, key) {
  const index = kind === "cell"
    ? data.examples.flatMap(example => example.cells).find(cell => cell.key === key)?.details
    : data.probes[key.split("-")[0]];
  if (typeof index !== "number") return undefined;
  return JSON.parse(await unpack(data.details[index]))[key];
}
