// @ts-check
// The page's state: who the visitor is, which thread is open, and the messages so far.

/** @import {Button, Message, User} from "./api.js" */
import * as api from "./api.js";
import * as composer from "./composer.js";
import { byId, el, reconcile } from "./dom.js";
import { ask } from "./form.js";
import { approvers, avatar, drawMessage, switchHint } from "./message.js";

const { instance, users, suggestions = [], maxFileBytes } = await api.setup();
const scroller = byId("scroller");

// The address holds both, so a reload keeps its place and two tabs can be two people.
const address = new URLSearchParams(location.hash.slice(1));
let me = users.find((user) => user.id === address.get("user")) ?? users[0];
/** The open thread, or "" for a new one. */
let thread = address.get("thread") ?? "";

/** @type {Map<string, Message>} */
const messages = new Map();
/** Answers to clicks, by user and message. @type {Map<string, string>} */
const notices = new Map();
/** The last message seen, by user and thread. @type {Map<string, number>} */
const seen = new Map();
/** Whether the view follows new messages, as it does until the reader scrolls up. */
let pinned = true;
let following = new AbortController();

/** @param {string} id of a message or thread */
const mine = (id) => `${me.id} ${id}`;
/** @param {string} id */
const isDirect = (id) => users.some((user) => api.directThread(user) === id);
const atBottom = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;

function threads() {
  return Map.groupBy([...messages.values()].sort((a, b) => Number(a.id) - Number(b.id)), (message) => message.thread);
}

/** Keeps the messages up to date, until the visitor becomes someone else. */
async function follow() {
  following.abort();
  const { signal } = (following = new AbortController());
  for (let version = -1; !signal.aborted; ) {
    const changes = await api.changes(me.id, version, signal).catch(() => undefined);
    if (signal.aborted) return;
    byId("offline").hidden = changes !== undefined;
    if (!changes) {
      version = -1; // is answered at once, so the warning goes as soon as it can
      await new Promise((resolve) => setTimeout(resolve, 2000));
      continue;
    }
    if (changes.instance !== instance) return location.replace("/");
    for (const message of changes.messages) messages.set(message.id, message);
    for (const id of messages.keys()) if (Number(id) < Number(changes.oldest)) messages.delete(id);
    if (thread !== api.directThread(me) && !threads().has(thread)) thread = "";
    version = changes.version;
    render();
  }
}

/** @param {User} user */
function become(user) {
  if (isDirect(thread)) thread = api.directThread(user);
  me = user;
  render();
  follow();
}

/** @param {string} id */
function open(id) {
  thread = id;
  showSidebar(false);
  render();
  scroller.scrollTop = id ? scroller.scrollHeight : 0;
  composer.focus();
}

/** @param {boolean} shown only narrow screens ever hide it */
function showSidebar(shown) {
  byId("menu").ariaExpanded = String(shown);
}

/** @param {string} text @param {File[]} files */
async function send(text, files) {
  const message = await api.send(me.id, thread, text, files);
  messages.set(message.id, message);
  open(message.thread);
}

/** @param {Message} message @param {Button} button */
async function press(message, { action, ref }) {
  const place = { user: me.id, thread: message.thread };
  const key = mine(message.id);
  try {
    let answer = await api.click({ ...place, action, ref });
    while (answer.form) {
      const { form } = answer;
      answer = await ask(form, users, (values) => api.click({ ...place, action: form.action, ref: form.ref, values }));
    }
    notices.set(key, answer.notice ?? "");
  } catch (error) {
    notices.set(key, api.explain(error));
  }
  render();
}

function render() {
  const all = threads();
  const shown = all.get(thread) ?? [];
  renderMessages(shown);
  renderWelcome(shown.length === 0);
  renderThreads(all);
  for (const [i, input] of byId("people").querySelectorAll("input").entries()) input.checked = users[i] === me;
  composer.prompt(thread && !isDirect(thread) ? `Reply as ${me.name}` : `Ask hubbub as ${me.name}`);
  const hash = `#${new URLSearchParams({ user: me.id, thread })}`;
  if (hash !== location.hash) history.replaceState(null, "", hash);
}

function keepPinned() {
  if (pinned && byId("messages").hasChildNodes()) scroller.scrollTop = scroller.scrollHeight;
}

/** @param {Message[]} shown */
function renderMessages(shown) {
  pinned = atBottom();
  reconcile(byId("messages"), shown.map((message) => {
    const notice = notices.get(mine(message.id)) || undefined;
    return {
      key: message.id,
      state: JSON.stringify([me.id, message, notice]),
      draw: () => drawMessage(message, { me, users, become, press }, notice),
    };
  }));
  const last = Number(shown.at(-1)?.id ?? 0);
  keepPinned();
  if (pinned || !last) byId("latest").hidden = true;
  else if (last > (seen.get(mine(thread)) ?? last)) byId("latest").hidden = false;
  seen.set(mine(thread), last);
}

/** @param {boolean} shown */
function renderWelcome(shown) {
  byId("welcome").hidden = !shown;
  byId("greeting").textContent = `What shall I run, ${me.name}?`;
  byId("introduction").textContent = isDirect(thread)
    ? "This chat is between you and hubbub. Nobody else can read it."
    : "Ask in your own words, as you would in Slack. I find the automation, ask for what is missing, get it approved, and report back.";
  const requesters = me.role === "approver" ? users.filter((user) => user.role === "requester") : [];
  reconcile(byId("role-hint"), requesters.slice(0, 1).map((user) => ({
    key: user.id,
    state: me.id,
    draw: () => switchHint(`${me.name} cannot approve their own requests.`, user, become),
  })));
}

/** @param {Map<string, Message[]>} all */
function renderThreads(all) {
  const direct = api.directThread(me);
  reconcile(byId("direct"), [threadRow(direct, "hubbub", all.get(direct) ?? [])]);
  reconcile(byId("threads"), [...all].filter(([id]) => !isDirect(id)).reverse().map(([id, list]) => {
    const [{ text, card, files }] = list;
    return threadRow(id, text || card?.title || card?.text || files?.[0].name || "Thread", list);
  }));
}

/** @param {string} id @param {string} title @param {Message[]} list */
function threadRow(id, title, list) {
  const awaited = list.flatMap((message) => approvers(message, users));
  const status = awaited.length > 0 && `Waits for ${awaited.includes(me) ? "you" : awaited[0].name}`;
  const unread = Number(list.at(-1)?.id ?? 0) > (seen.get(mine(id)) ?? 0);
  const current = id === thread;
  return {
    key: id,
    state: JSON.stringify([title, status, unread, current]),
    draw: () => el("li", {},
      el("button", { ariaCurrent: String(current), onclick: () => open(id) },
        el("span", { className: "title" }, title),
        unread && el("span", { className: "unread", role: "img", ariaLabel: "unread" }),
        status && el("small", {}, status))),
  };
}

byId("people").append(...users.map((user) =>
  el("label", {},
    el("input", { type: "radio", name: "person", onchange: () => become(user) }),
    avatar(user, users),
    el("span", {}, el("b", {}, user.name), el("small", {}, user.role)))));
byId("suggestions").append(...suggestions.map((text) =>
  el("button", { onclick: () => composer.attempt(() => send(text, [])) }, text)));
byId("new-thread").onclick = () => open("");
byId("latest").onclick = () => open(thread);
byId("menu").onclick = () => showSidebar(byId("menu").ariaExpanded !== "true");
document.onkeydown = (event) => {
  if (event.key === "Escape") showSidebar(false);
};
scroller.onscroll = () => {
  pinned = atBottom();
  if (pinned) byId("latest").hidden = true;
};
new ResizeObserver(keepPinned).observe(scroller);
composer.start(maxFileBytes, send);
composer.focus();
follow();
