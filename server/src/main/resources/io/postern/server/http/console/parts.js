// The parts that pages are made of.
import { html } from './dom.js';
import { count, words } from './format.js';

const TONES = {
  good: ['RUNNING', 'ARMED', 'SERVED'],
  warn: ['BINDING', 'PAUSED', 'RETRYING', 'STARTING', 'NO_MONITOR'],
  bad: ['STOPPED', 'BACKING_OFF', 'UNUSABLE'],
};

export const toneOf = (state) => Object.keys(TONES).find((tone) => TONES[tone].includes(state)) ?? 'idle';
export const pill = (state) => html('span', { class: `pill ${toneOf(state)}` }, words(state));
export const tag = (text, tone) => html('span', { class: `tag ${tone}` }, text);
export const dim = (text) => html('span', { class: 'dim' }, text);
export const mono = (text) => html('span', { class: 'mono' }, text);
export const orDash = (text) => text || dim('–');
export const queueLink = (name) => html('a', { href: `#queue/${encodeURIComponent(name)}` }, name);

export function heading(title, subtitle, ...actions) {
  return html('div', { class: 'heading' },
    html('div', {}, html('h1', {}, title), html('p', { class: 'dim' }, subtitle)),
    html('div', { class: 'actions' }, actions));
}

export function card(title, actions, ...content) {
  return html('section', { class: 'card' },
    html('header', {}, html('h2', {}, title), html('div', { class: 'actions' }, actions)),
    content);
}

export function tile(label, value, tone = '') {
  return html('div', { class: `card tile ${tone}` }, html('span', {}, label), html('strong', {}, value));
}

/** A column is its title, a function from a row to its cell, and perhaps a class. */
export function table(columns, rows, whenEmpty, total = rows.length) {
  if (rows.length === 0) return html('p', { class: 'empty' }, whenEmpty);
  const cells = (row) => columns.map(([, cell, kind]) => html('td', { class: kind }, cell(row)));
  return html('div', { class: 'scroll' },
    html('table', {},
      html('thead', {}, html('tr', {}, columns.map(([title, , kind]) => html('th', { class: kind }, title)))),
      html('tbody', {}, rows.map((row) => html('tr', {}, cells(row))))),
    total > rows.length
      && html('p', { class: 'footnote' }, `The first ${count(rows.length)} of ${count(total)}. Filter to see others.`));
}

/** A place for the outcome of an action. */
export function notice() {
  const element = html('p', { class: 'notice', role: 'status' });
  const say = (text, tone = 'bad') => {
    element.className = `notice ${tone}`;
    element.textContent = text;
  };
  return { element, say };
}

/** Opens a modal dialog, which is gone once it is closed. */
export function dialog(title, ...sections) {
  const close = html('button', { onclick: () => element.close() }, 'Close');
  const element = html('dialog', { class: 'card', onclose: () => element.remove() },
    html('header', {}, html('h2', {}, title), close), sections);
  document.body.append(element);
  element.showModal();
  return element;
}

export function filterBox(oninput) {
  return html('input', { type: 'search', placeholder: 'Filter', 'aria-label': 'Filter', oninput });
}
