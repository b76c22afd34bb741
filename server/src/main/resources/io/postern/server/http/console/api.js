// Talks to the queue manager. A session is a cookie, which scripts cannot read, and a key, which
// only this origin can: a browser sends a cookie to every port of its host.

const KEY = 'postern-key';
const WHY_ENDED = 'postern-why-ended';
const TIMEOUT_MS = 30_000;

/** The request got no answer, so what it asked for may or may not have been done. */
export class NoAnswer extends Error {}

let loggingOut = false;

const storedKey = () => localStorage.getItem(KEY) ?? '';
export const hasKey = () => storedKey() !== '';

/** Why the last session ended, unless its user logged out. It is told once. */
export function takeWhyEnded() {
  const why = sessionStorage.getItem(WHY_ENDED) ?? '';
  sessionStorage.removeItem(WHY_ENDED);
  return why;
}

async function call(path, { type = 'application/json', read = (response) => response.json(), ...options }) {
  const key = storedKey();
  const headers = { 'Content-Type': type, 'X-Postern-Key': key };
  const noAnswer = () => {
    const doubt = options.method === 'POST' && path !== 'login' ? ' It may have done this, or part of it.' : '';
    throw new NoAnswer(`The queue manager did not answer.${doubt}`);
  };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(noAnswer);
  if (response.ok) return read(response).catch(noAnswer);
  const { error } = await response.json().catch(noAnswer);
  // Another tab may have logged in since this request left.
  if (response.status === 401 && path !== 'login' && key === storedKey()) forget(error);
  throw new Error(error);
}

const withQuery = (path, query) => `${path}?${new URLSearchParams(query)}`;

/** Reads status, which is quick unless something is wrong. */
export const get = (path, query = {}) => call(withQuery(path, query), { signal: AbortSignal.timeout(TIMEOUT_MS) });

/** Reads messages, which takes as long as their queue is deep. */
export const search = (path, query) => call(withQuery(path, query), {});

export const post = (path, body = {}) => call(path, { method: 'POST', body: JSON.stringify(body) });

export const upload = (path, query, file) =>
  call(withQuery(path, query), { method: 'POST', type: 'application/octet-stream', body: file });

/** A download is a file, then its outcome as JSON, then the length of that in four bytes. */
async function readDownload(response) {
  const all = await response.blob();
  const end = all.size - 4 - new DataView(await all.slice(-4).arrayBuffer()).getInt32(0);
  return { file: all.slice(0, end, all.type), outcome: JSON.parse(await all.slice(end, -4).text()) };
}

/** Saves a file if it is whole, and gives its outcome. A plain link would lack the key. */
export async function download(path, query, fileName) {
  const { file, outcome } = await call(withQuery(path, query), { read: readDownload });
  if (outcome.error) throw new Error(outcome.error);
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: fileName.replaceAll(/[^\w.-]/g, '_') }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIMEOUT_MS);
  return outcome;
}

export async function logIn(user, password) {
  const body = JSON.stringify({ user, password });
  const { key } = await call('login', { method: 'POST', body, signal: AbortSignal.timeout(TIMEOUT_MS) });
  localStorage.setItem(KEY, key);
}

export function logOut() {
  loggingOut = true;
  call('logout', { method: 'POST', signal: AbortSignal.timeout(TIMEOUT_MS) }).finally(forget);
}

function forget(why) {
  if (hasKey() && !loggingOut) sessionStorage.setItem(WHY_ENDED, why);
  localStorage.removeItem(KEY);
  location.reload();
}
