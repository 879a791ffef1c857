// Draws the page, and keeps it as its address says. This file comes last, and is the only one that acts when it is read.

const dialog = /** @type {HTMLDialogElement} */ (byId("panel"));
const updateLegend = addLegend();
const updateExamples = data.examples.map(addExample);

function show() {
  const address = readAddress();
  const only = data.causes.findIndex(cause => cause === findCause(address.get("only")));
  updateLegend(only);
  for (const update of updateExamples) update(address, only);

  const hasLostCause = ["cause", "only"].some(name => address.has(name) && !findCause(address.get(name)));
  notify(hasLostCause ? "The link names a cause that is not on this page. It may not have shown in this run." : "");
  if (namesPanel(address)) openPanel(address);
  else dialog.close();
}

/** @param {string} text "" takes the notice away */
function notify(text) {
  const notice = byId("notice");
  notice.textContent = text;
  notice.hidden = text === "";
}

/** @param {URLSearchParams} address */
async function openPanel(address) {
  const kind = address.has("cell") ? "cell" : "probe";
  const key = address.get(kind) ?? "";
  const panel = await findPanel(kind, key);
  const content = panel && await drawPanel({kind, key, panel}, address.get("file"));
  if (readAddress().toString() !== address.toString()) return; // the reader has moved on meanwhile
  if (!content) {
    dialog.close();
    notify(`The link names the ${kind} ${key}, which this run does not have.`);
    return;
  }
  const wasOpen = dialog.open;
  dialog.replaceChildren(...content);
  dialog.showModal();
  if (wasOpen) /** @type {HTMLElement | null} */ (dialog.querySelector('[aria-current="true"]'))?.focus();
  scrollLog(dialog);
}

dialog.addEventListener("cancel", event => {
  event.preventDefault();
  leavePanel();
});
dialog.addEventListener("click", event => {
  const box = dialog.getBoundingClientRect();
  const isBeside = event.clientX < box.left || event.clientX > box.right;
  const isAboveOrBelow = event.clientY < box.top || event.clientY > box.bottom;
  if (event.target === dialog && (isBeside || isAboveOrBelow)) leavePanel();
});
document.addEventListener("click", followLink);
window.addEventListener("popstate", show);
document.querySelectorAll(".command").forEach(addCopyButton);
document.body.classList.add("has-script");
show();
if (!namesPanel(readAddress())) jump();
