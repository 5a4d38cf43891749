// Requests to the server, and polling.
import { useLayoutEffect, useState } from "./vendor/preact-htm.js";
import { currentRoute } from "./route.js";

// The printed link's token is taken out of the address, so that a shared link carries none. Other tabs get it too.
const linked = new URLSearchParams(location.search).get("token");
if (linked) {
  localStorage.token = linked;
  sessionStorage.removeItem("token");
  history.replaceState(null, "", location.pathname + location.hash);
}

/** A Kubernetes token lasts only as long as the tab. */
export function signIn(token) {
  sessionStorage.token = token;
  location.reload();
}

async function send(path, options) {
  const token = sessionStorage.token ?? localStorage.token ?? "";
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const reply = await fetch(`api/${path}`, { headers, ...options }).catch(() => {
    throw new Error("kubedag ui does not answer. Is it still running?");
  });
  const text = await reply.text();
  if (reply.ok) return text;
  const refusal = text.startsWith("{") ? JSON.parse(text) : { error: text };
  if (reply.status === 401) dispatchEvent(new CustomEvent("signed-out", { detail: { ...refusal, tried: token } }));
  throw new Error(refusal.error);
}

export const session = async () => JSON.parse(await send("session"));

const pathOf = (endpoint) => `${encodeURIComponent(currentRoute().namespace)}/${endpoint}`;

export async function post(endpoint, body) {
  const text = await send(pathOf(endpoint), { method: "POST", body: JSON.stringify(body) });
  if (!body.dryRun) dispatchEvent(new Event("changed"));
  return JSON.parse(text);
}

/**
 * An endpoint's answer as { data, error }, asked again after each action, when `version` changes, and after `seconds`:
 * a number, 0 for never, or a function of the data. A hidden tab asks nothing, and a slow answer is asked for less
 * often. With `keep`, the answer to the last query stays, as `stale`, until the one to a new query comes.
 */
export function useData(endpoint, query, { seconds = 3, version, keep } = {}) {
  const given = Object.entries(query ?? {}).filter(([, value]) => value);
  const path = query && `${pathOf(endpoint)}?${new URLSearchParams(given)}`;
  const [state, setState] = useState({});
  const [poller] = useState({});
  poller.seconds = seconds;

  useLayoutEffect(() => {
    if (!path) return;
    let timer, last, data, busy, again, gone;
    async function load() {
      clearTimeout(timer);
      again = busy;
      if (busy || (document.hidden && last)) return;
      busy = true;
      const began = performance.now();
      const { text, error } = await send(path).then(
        (text) => ({ text }),
        (error) => ({ error: error.message }),
      );
      busy = false;
      if (gone) return;
      const rest = 3 * (performance.now() - began);
      if (error) setState((old) => ({ path, error, data: old.path === path ? old.data : undefined }));
      else if (text !== last) setState({ path, data: (data = JSON.parse(text)) });
      last = text;
      const pause = error ? 3 : typeof poller.seconds === "function" ? poller.seconds(data) : poller.seconds;
      if (again) load();
      else if (pause) timer = setTimeout(load, Math.max(1000 * pause, rest));
    }
    const watching = new AbortController();
    for (const event of ["changed", "visibilitychange"]) addEventListener(event, load, { signal: watching.signal });
    Object.assign(poller, { load, version });
    load();
    return () => {
      gone = true;
      clearTimeout(timer);
      watching.abort();
    };
  }, [path]);

  useLayoutEffect(() => {
    if (path && poller.version !== version) poller.load();
    poller.version = version;
  }, [version]);

  return state.path === path ? state : keep ? { data: state.data, stale: true } : {};
}
