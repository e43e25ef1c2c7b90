// @ts-check
// A form, as a modal dialog.

/** @import {Answer, Field, Form, User} from "./api.js" */
import { account, explain } from "./api.js";
import { el } from "./dom.js";

/** @typedef {{element: HTMLElement, read: () => string}} Control */

/** @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} element @param {Field} field @returns {Control} */
function single(element, field) {
  element.value = field.value ?? "";
  element.ariaRequired = String(!field.optional);
  return { element, read: () => element.value };
}

/** @param {Field} field @param {string[][]} options pairs of value and label */
function select(field, options) {
  const all = [["", field.optional ? "None" : "Choose…"], ...options];
  if (field.value && !all.some(([value]) => value === field.value)) all.push([field.value, field.value]);
  return single(el("select", {}, ...all.map(([value, label]) => el("option", { value }, label))), field);
}

/** @param {Field} field @returns {Control} */
function checkboxes(field) {
  const chosen = `, ${field.value}, `;
  const boxes = (field.options ?? []).map((value) =>
    el("input", { type: "checkbox", value, checked: chosen.includes(`, ${value}, `) }));
  return {
    element: el("div", { className: "row", role: "group", ariaLabel: field.name }, ...boxes.map((box) => el("label", {}, box, box.value))),
    read: () => boxes.filter((box) => box.checked).map((box) => box.value).join(", "),
  };
}

/** @param {Field} field @param {User[]} users @returns {Control} */
function control(field, users) {
  switch (field.kind) {
    case "lines": return single(el("textarea", { rows: 4 }), field);
    case "date": return single(el("input", { type: "date" }), field);
    case "password": return single(el("input", { type: "password", autocomplete: "new-password" }), field);
    case "choice": return select(field, (field.options ?? []).map((option) => [option, option]));
    case "person": return select(field, users.map((user) => [account(user), user.name]));
    case "choices": return checkboxes(field);
    default: return single(el("input", { type: "text", autocomplete: "off" }), field);
  }
}

/** @param {Field} field @param {string} id @param {User[]} users */
function drawField(field, id, users) {
  const { element, read } = control(field, users);
  const error = el("p", { className: "error", id: `${id}-error` });
  element.id = id;
  element.setAttribute("aria-describedby", `${id}-hint ${error.id}`);
  return {
    name: field.name,
    read,
    row: el("div", { className: "field" },
      el("label", { htmlFor: id }, field.name, field.optional && el("small", {}, " (optional)")),
      element,
      field.hint && el("small", { id: `${id}-hint` }, field.hint),
      error),
    focus: () => (element.querySelector("input") ?? element).focus(),
    /** @param {string} message */
    showError(message) {
      error.textContent = message;
      element.ariaInvalid = String(message !== "");
    },
  };
}

/**
 * Shows the form until it is accepted or dismissed. The bot does all the checking.
 * @param {Form} form
 * @param {User[]} users
 * @param {(values: Record<string, string>) => Promise<Answer>} submit
 * @returns {Promise<Answer>} the answer that closed it, which is empty if it was dismissed
 */
export function ask(form, users, submit) {
  const fields = (form.fields ?? []).map((field, i) => drawField(field, `field-${i}`, users));
  const general = el("p", { className: "error", role: "alert" });
  const cancel = el("button", { type: "button", className: "button" }, "Cancel");
  const confirm = el("button", { className: "button primary" }, form.submit);
  const body = el("form", { noValidate: true },
    el("h2", {}, form.title),
    form.text && el("p", {}, form.text),
    ...fields.map((field) => field.row),
    general,
    el("div", { className: "row" }, cancel, confirm));
  const dialog = el("dialog", { ariaLabel: form.title }, body);
  cancel.onclick = () => dialog.close();

  /** @param {Map<string, string>} errors */
  function showErrors(errors) {
    for (const field of fields) field.showError(errors.get(field.name) ?? "");
    fields.find((field) => errors.has(field.name))?.focus();
    general.textContent = [...errors].filter(([name]) => !fields.some((field) => field.name === name)).map(([, text]) => text).join("\n");
  }

  /** @type {Answer} */
  let last = {};
  body.onsubmit = async (event) => {
    event.preventDefault();
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = "true";
    try {
      const answer = await submit(Object.fromEntries(fields.map((field) => [field.name, field.read()])));
      showErrors(new Map(Object.entries(answer.errors ?? {})));
      if (!answer.errors) {
        last = answer;
        dialog.close();
      }
    } catch (error) {
      general.textContent = explain(error);
    }
    confirm.ariaDisabled = null;
  };
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(last);
    };
  });
}
