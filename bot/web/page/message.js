// @ts-check
// Drawing one message.

/** @import {Button, Card, Message, StoredFile, User} from "./api.js" */
import { account, fileURL } from "./api.js";
import { el } from "./dom.js";

/**
 * @typedef {object} Viewer
 * @property {User} me
 * @property {User[]} users
 * @property {(user: User) => void} become
 * @property {(message: Message, button: Button) => Promise<void>} press
 */

/** @param {User} user @param {User[]} users */
export const avatar = (user, users) =>
  el("span", { className: `avatar tint-${users.indexOf(user) % 3}`, ariaHidden: "true" }, [...user.name][0]);

/**
 * Returns the people whose approval a message waits for.
 * @param {Message} message @param {User[]} users
 */
export function approvers({ card }, users) {
  if (!card?.buttons?.some((button) => button.action === "approve")) return [];
  const named = users.filter((user) => card.notify?.includes(account(user)));
  return named.length ? named : users.filter((user) => user.role === "approver");
}

/**
 * @param {Message} message
 * @param {Viewer} viewer
 * @param {string} [notice] the answer to the viewer's last click on it
 */
export function drawMessage(message, viewer, notice) {
  const { users, me } = viewer;
  const author = users.find((user) => user.id === message.from);
  const time = new Date(message.at).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  return el("article", { className: "message" },
    author ? avatar(author, users) : el("img", { className: "avatar", src: "/page/icon.svg", alt: "" }),
    el("div", { className: "body" },
      el("div", { className: "byline" }, el("b", {}, author?.name ?? "hubbub"), el("time", { dateTime: message.at }, time)),
      message.text && el("p", {}, message.text),
      message.card && drawCard(message, message.card, viewer),
      ...(message.files ?? []).map((file) => drawFile(file, me)),
      message.undelivered && el("p", { className: "error" }, "Not delivered."),
      notice && el("p", { className: "notice" }, el("small", {}, "Only you can see this"), notice),
      drawHint(message, viewer)));
}

/** @param {Message} message @param {Card} card @param {Viewer} viewer */
function drawCard(message, card, viewer) {
  const framed = card.title || card.facts || card.buttons;
  const mentions = (card.notify ?? []).map((mentioned) => {
    const user = viewer.users.find((user) => account(user) === mentioned);
    return el("span", { className: user === viewer.me ? "mention mine" : "mention" }, `@${user?.name ?? mentioned}`);
  });
  return el("div", { className: framed ? "card framed" : "card" },
    card.title && el("h3", {}, card.title),
    card.text && el("p", {}, card.text),
    card.quote && el("blockquote", {}, card.quote),
    card.facts && el("dl", {}, ...card.facts.flatMap((fact) => [el("dt", {}, fact.name), el("dd", {}, fact.value)])),
    card.output && el("pre", { tabIndex: 0 }, card.output),
    card.note && el("p", { className: "note" }, card.note),
    card.notify && el("div", { className: "row" }, ...mentions),
    card.buttons && el("div", { className: "row" }, ...card.buttons.map((button) => drawButton(message, button, viewer))));
}

/** @param {Message} message @param {Button} button @param {Viewer} viewer */
function drawButton(message, button, viewer) {
  const element = el("button", { className: `button ${button.style ?? ""}` }, button.label);
  element.onclick = async () => {
    if (element.ariaDisabled) return; // not `disabled`, which would drop the focus
    element.ariaDisabled = "true";
    await viewer.press(message, button);
    element.ariaDisabled = null;
  };
  return element;
}

/** @param {Message} message @param {Viewer} viewer */
function drawHint(message, { users, me, become }) {
  const awaited = approvers(message, users);
  const [first] = awaited;
  if (!first || awaited.includes(me)) return undefined;
  return switchHint(`This waits for ${first.name}. In the demo, you play both parts.`, first, become);
}

/** @param {string} why @param {User} user @param {Viewer["become"]} become */
export const switchHint = (why, user, become) =>
  el("div", { className: "hint" },
    el("span", {}, why),
    el("button", { className: "button", onclick: () => become(user) }, `Switch to ${user.name}`));

/** @param {StoredFile} file @param {User} me */
function drawFile(file, me) {
  const size = file.size < 1024 ? `${file.size} bytes` : `${Math.round(file.size / 1024).toLocaleString()} KiB`;
  return el("a", { className: "file", href: fileURL(file, me), download: file.name },
    el("b", {}, file.name), el("small", {}, `${size} · Download`));
}
