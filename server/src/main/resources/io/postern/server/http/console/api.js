// Talks to the queue manager. A session is a cookie, which scripts cannot read, and a key, which
// only this origin can: a browser sends a cookie to every port of its host.

const KEY = 'postern-key';

export const hasKey = () => localStorage.getItem(KEY) !== null;

async function call(path, options) {
  const headers = { 'Content-Type': 'application/json', 'X-Postern-Key': localStorage.getItem(KEY) ?? '' };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new Error('The queue manager does not answer.');
  });
  const answer = await response.json();
  if (response.status === 401 && path !== 'login') forget();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const get = (path, query = {}) => call(`${path}?${new URLSearchParams(query)}`);
export const post = (path, body = {}) => call(path, { method: 'POST', body: JSON.stringify(body) });

export async function logIn(user, password) {
  localStorage.setItem(KEY, (await post('login', { user, password })).key);
}

export const logOut = () => post('logout').finally(forget);

function forget() {
  localStorage.removeItem(KEY);
  location.reload();
}
