// Talks to the server. Every request may be sent twice, so whatever goes wrong, it is sent again.

const TIMEOUT_MS = 20000;
const LONGEST_WAIT_MS = 4000;

// Resolves to { state, bitmap }, or to null once there is nothing more to play.
export async function send(url, action, showOffline) {
  for (let wait = 250; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    try {
      const result = await attempt(url, action);
      showOffline(false);
      return result;
    } catch {
      showOffline(wait > 250);
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }
}

async function attempt(url, action) {
  const body = action && JSON.stringify(action);
  const reply = await fetch(url, { method: "POST", body, signal: AbortSignal.timeout(TIMEOUT_MS) });
  // The session has ended, or this page is out of date: either way, loading it again shows where things stand.
  if ([204, 404].includes(reply.status) || (reply.status === 400 && action)) return null;
  if (!reply.ok) throw new Error(reply.statusText);
  const state = JSON.parse(reply.headers.get("Laconic-State"));
  const hasPicture = !state.is_over || state.feedback;
  return { state, bitmap: hasPicture ? await createImageBitmap(await reply.blob()) : null };
}
