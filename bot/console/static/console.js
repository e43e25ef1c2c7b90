// @ts-check
// Every page works without this. It keeps a run's page up to date, and a form from being sent twice.

const POLL_MS = 1500;

/** What the server last sent for each region, since the page's own copy changes as it is used. */
const drawn = new Map([...document.querySelectorAll("[data-region]")].map((region) => [region.id, region.outerHTML]));

/**
 * Swaps a region for its new drawing, keeping what is unfolded, typed and focused.
 * @param {Element} fresh
 */
function redraw(fresh) {
  const old = document.getElementById(fresh.id);
  if (!old || drawn.get(fresh.id) === fresh.outerHTML) return;
  drawn.set(fresh.id, fresh.outerHTML);
  const focused = old.contains(document.activeElement) ? document.activeElement?.id : undefined;
  old.replaceWith(fresh);
  for (const before of old.querySelectorAll("details[id], input[id]")) {
    const after = document.getElementById(before.id);
    if (before instanceof HTMLDetailsElement && after instanceof HTMLDetailsElement) after.open = before.open;
    if (before instanceof HTMLInputElement && after instanceof HTMLInputElement) after.value = before.value;
  }
  if (focused) (document.getElementById(focused) ?? document.getElementById("main"))?.focus({ preventScroll: true });
}

/** @returns {Promise<boolean>} whether the server answered */
async function refresh() {
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(10_000) });
    if (response.status === 401 || response.status === 404) location.reload();
    if (!response.ok) return false;
    new DOMParser().parseFromString(await response.text(), "text/html").querySelectorAll("[data-region]").forEach(redraw);
    return true;
  } catch {
    return false;
  }
}

async function follow() {
  while (document.querySelector("[data-live]")) {
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    if (!document.hidden) document.getElementById("stale")?.toggleAttribute("hidden", await refresh());
  }
}

addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method !== "post") return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});

addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

follow();
