// Talks to the server. Every request may be sent twice, so whatever goes wrong, it is sent again.

const NOTICE_AFTER_MS = 2500;
const LONGEST_WAIT_MS = 4000;
// A request that hangs is soon sent again, and each try gets longer, so that a slow line gets through in the end.
const FIRST_TIMEOUT_MS = 8000;
const LONGEST_TIMEOUT_MS = 64000;

// Resolves to { state, bitmap }, or to null once there is nothing more to play.
export async function send(url, body, showOffline) {
  const notice = setTimeout(() => showOffline(true), NOTICE_AFTER_MS);
  let timeout = FIRST_TIMEOUT_MS;
  for (let wait = 250; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), timeout);
    try {
      const result = await attempt(url, body, controller.signal);
      clearTimeout(notice);
      showOffline(false);
      return result;
    } catch {
      if (controller.signal.aborted) timeout = Math.min(2 * timeout, LONGEST_TIMEOUT_MS);
      await new Promise((resolve) => setTimeout(resolve, wait));
    } finally {
      clearTimeout(timer);
    }
  }
}

async function attempt(url, body, signal) {
  const reply = await fetch(url, { method: "POST", body: body && JSON.stringify(body), signal });
  // The session has ended, or this page is out of date: either way, loading it again shows where things stand.
  if ([204, 404].includes(reply.status) || (reply.status === 400 && body?.kind)) return null;
  if (!reply.ok) throw new Error(reply.statusText);
  const state = JSON.parse(reply.headers.get("Laconic-State"));
  const hasPicture = state.is_over ? state.feedback : !state.is_withheld;
  return { state, bitmap: hasPicture ? await createImageBitmap(await reply.blob()) : null };
}
