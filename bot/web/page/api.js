// @ts-check
// The server's JSON API. The types mirror those of the Go package.

/**
 * @typedef {{id: string, name: string, role: string}} User
 * @typedef {{instance: string, users: User[], suggestions?: string[], maxFileBytes: number}} Setup
 * @typedef {{label: string, action: string, ref: string, style?: string}} Button
 * @typedef {{title?: string, text?: string, quote?: string, facts?: {name: string, value: string}[],
 *   output?: string, note?: string, notify?: string[], buttons?: Button[]}} Card
 * @typedef {{id: string, name: string, size: number}} StoredFile
 * @typedef {{id: string, thread: string, from?: string, at: string, text?: string, card?: Card,
 *   files?: StoredFile[], undelivered?: boolean}} Message
 * @typedef {{instance: string, version: number, oldest?: string, messages: Message[]}} Changes
 * @typedef {{name: string, hint?: string, kind: string, options?: string[], value?: string, optional?: boolean}} Field
 * @typedef {{title: string, text?: string, fields: Field[] | null, submit: string, action: string, ref: string}} Form
 * @typedef {{user: string, thread: string, action: string, ref: string, values?: Record<string, string>}} Click
 * @typedef {{notice?: string, form?: Form, errors?: Record<string, string>}} Answer
 */

/** @param {string} path @param {RequestInit} [options] */
async function call(path, options) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The demo is not answering. Is it still running?");
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

/** @param {string} path @param {object} body */
const post = (path, body) =>
  call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

/** @param {File} file @returns {Promise<{name: string, content: string}>} */
const encode = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: String(reader.result).split(";base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });

/** @returns {Promise<Setup>} */
export const setup = () => call("setup");

/** @param {string} user @param {number} after @param {AbortSignal} signal @returns {Promise<Changes>} */
export const changes = (user, after, signal) =>
  call(`messages?${new URLSearchParams({ user, after: String(after) })}`, { signal });

/** @param {string} user @param {string} thread @param {string} text @param {File[]} files @returns {Promise<Message>} */
export const send = async (user, thread, text, files) =>
  post("messages", { user, thread, text, files: await Promise.all(files.map(encode)) });

/** @param {Click} click @returns {Promise<Answer>} */
export const click = (click) => post("clicks", click);

/** @param {StoredFile} file @param {User} user */
export const fileURL = (file, user) => `/api/files/${file.id}?${new URLSearchParams({ user: user.id })}`;

/** @param {User} user */
export const account = (user) => `web:${user.id}`;

/** @param {User} user */
export const directThread = (user) => `direct-${user.id}`;

/** @param {unknown} error */
export const explain = (error) => (error instanceof Error ? error.message : String(error));
