// The buttons that copy a command.

/** @param {Element} command a .command, which holds a <code> */
function addCopyButton(command) {
  const code = /** @type {HTMLElement} */ (command.querySelector("code"));
  const button = el("button", {type: "button", ariaLive: "polite"}, "Copy");
  button.onclick = async () => {
    button.textContent = await copy(code) ? "Copied" : "Selected";
    setTimeout(() => { button.textContent = "Copy"; }, 2000);
  };
  command.append(button);
  return command;
}

/**
 * Reports whether it could copy the element's text. If not, the text is left selected.
 * @param {HTMLElement} code
 */
async function copy(code) {
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
    return true;
  } catch {
    // A page that a CI server hands out over plain HTTP has no clipboard API.
    getSelection()?.selectAllChildren(code);
    return document.execCommand("copy");
  }
}
