// @ts-check
// The box in which a message is written.

import { explain } from "./api.js";
import { byId, el } from "./dom.js";

const form = /** @type {HTMLFormElement} */ (byId("composer"));
const text = /** @type {HTMLTextAreaElement} */ (byId("text"));
const picker = /** @type {HTMLInputElement} */ (byId("picker"));

/** @type {File[]} */
let attached = [];
let sending = false;

/** @param {File[]} files */
function attach(files) {
  attached = files;
  byId("attached").replaceChildren(...files.map((file) =>
    el("button", {
      type: "button", className: "button", ariaLabel: `Remove ${file.name}`,
      onclick: () => attach(attached.filter((other) => other !== file)),
    }, `${file.name} ✕`)));
  focus();
}

/** Puts the cursor in the box, unless that would raise an on-screen keyboard. */
export function focus() {
  if (matchMedia("(pointer: fine)").matches) text.focus();
}

/** @param {string} placeholder */
export function prompt(placeholder) {
  text.placeholder = placeholder;
}

/**
 * Runs one send at a time, and shows why it failed.
 * @param {() => Promise<void>} send
 */
export async function attempt(send) {
  if (sending) return;
  sending = true;
  byId("notice").textContent = "";
  await send().catch((error) => (byId("notice").textContent = explain(error)));
  sending = false;
}

/** @param {number} maxFileBytes @param {(text: string, files: File[]) => Promise<void>} send */
export function start(maxFileBytes, send) {
  byId("attach").onclick = () => picker.click();
  picker.onchange = () => {
    attach([...attached, ...(picker.files ?? [])]);
    picker.value = "";
  };
  text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const written = text.value;
    if (!written.trim() && !attached.length) return;
    attempt(async () => {
      if (attached.reduce((sum, file) => sum + file.size, 0) > maxFileBytes) {
        throw new Error(`The files of one message can hold ${maxFileBytes >> 20} MiB in all.`);
      }
      await send(written, attached);
      text.value = text.value.replace(written, ""); // keeps what was typed meanwhile
      attach([]);
    });
  };
}
