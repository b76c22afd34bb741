// The small parts that pages are made of.
import { html } from './dom.js';
import { count, time, words } from './format.js';

const TONES = {
  good: ['RUNNING', 'ARMED', 'SERVED'],
  warn: ['BINDING', 'PAUSED', 'RETRYING', 'STARTING', 'NO_MONITOR', 'HELD_BACK', 'HELD', 'PREPARED'],
  bad: ['STOPPED', 'BACKING_OFF', 'UNUSABLE', 'HEURISTIC_COMMIT', 'HEURISTIC_ROLLBACK'],
};

export const toneOf = (state) => Object.keys(TONES).find((tone) => TONES[tone].includes(state)) ?? 'idle';
export const pill = (state) => html('span', { class: `pill ${toneOf(state)}` }, words(state));
export const tag = (text, tone) => html('span', { class: `tag ${tone}` }, text);
export const dim = (text) => html('span', { class: 'dim' }, text);
export const mono = (text) => html('span', { class: 'mono' }, text);
export const orDash = (text) => text || html('span', { class: 'dim none' }, '–');
export const countOrDash = (number) => orDash(number && count(number));
export const moment = (when) => orDash(when && html('time', {}, time(when)));
export const link = (page, ...names) => `#${[page, ...names.map(encodeURIComponent)].join('/')}`;
export const field = (label, input) => html('label', { class: 'field' }, label, input);

/** A long name breaks after a dot if it can. */
export const queueLink = (name) =>
  html('a', { href: link('queue', name) }, name.split(/(?<=\.)/).map((part) => [part, html('wbr')]));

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

/** A place for a warning or an error. It takes no room while it is empty. */
export function notice() {
  const element = html('p', { class: 'notice', role: 'status' });
  const say = (text, tone = 'bad') => {
    element.className = `notice ${tone}`;
    if (element.textContent !== text) element.textContent = text;
  };
  return { element, say };
}
