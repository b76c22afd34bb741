// The messages of a queue or a durable subscription, in every state, and what can be done with them.
import { search } from './api.js';
import { html, patch } from './dom.js';
import { bytes, count, time, words } from './format.js';
import { exportMessages, offer } from './message-actions.js';
import { showMessage } from './message.js';
import { card, countOrDash, dim, moment, mono, notice, orDash, pill, tile } from './parts.js';
import { pager, table } from './table.js';

const STATES = ['WAITING', 'SCHEDULED', 'RETRYING', 'HELD', 'PREPARED'];

const SENT = { title: 'Sent', cell: ({ headers }) => moment(headers.timestamp) };
const STATE = { title: 'State', cell: ({ headers }) => pill(headers.state) };
const BODY = { title: 'Body', kind: 'preview', cell: ({ preview }) => mono(preview) };

const COLUMNS = [
  SENT,
  STATE,
  { title: 'Type', cell: ({ headers }) => words(headers.bodyType) },
  { title: 'Priority', kind: 'number', cell: ({ headers }) => headers.priority },
  { title: 'Backouts', kind: 'number', cell: ({ headers }) => countOrDash(headers.deliveryCount - 1) },
  { title: 'Size', kind: 'number', cell: ({ headers }) => bytes(Number(headers.bodyBytes)) },
  BODY,
];

const DEAD_LETTER_COLUMNS = [
  SENT,
  STATE,
  {
    title: 'Meant for',
    kind: 'text',
    cell: ({ headers, properties }) => (properties.JMS_Postern_DeadDestination ?? headers.destination).replace('queue:///', ''),
  },
  { title: 'Reason', kind: 'prose', cell: ({ properties }) => orDash(properties.JMS_Postern_DeadText) },
  BODY,
];

/** The depth of a queue or a subscription, and the parts of it that no consumer can have now. */
export const depthTiles = ({ depth, delayed, held, prepared }) => [
  tile('Depth', count(depth)),
  tile('Delayed', countOrDash(delayed)),
  tile('Held', countOrDash(held)),
  tile('Prepared', countOrDash(prepared), prepared ? 'warn' : ''),
];

function searchForm(oninput, browse) {
  const box = (label, placeholder) => html('input', { type: 'search', 'aria-label': label, placeholder, autocapitalize: 'off' });
  const selector = box('Selector', "Selector, such as region = 'EU'");
  const text = box('Body contains', 'Body contains');
  const state = html('select', { 'aria-label': 'State', onchange: browse },
    html('option', { value: '' }, 'Any state'), STATES.map((value) => html('option', { value }, words(value))));
  const onsubmit = (event) => {
    event.preventDefault();
    browse();
  };
  return {
    element: html('form', { class: 'toolbar', oninput, onsubmit }, selector, text, state, html('button', {}, 'Browse')),
    typed: () => ({ selector: selector.value.trim(), search: text.value, state: state.value }),
  };
}

const narrows = (filter) => Object.values(filter).some(Boolean);

/**
 * The source is { queue } or { subscription, clientId }. Rows stay where they are while someone reads them:
 * they are read again only when asked for, after an action, or if they contradict the depth.
 */
export function messageBrowser(source, { deadLetters = false }, refreshSoon) {
  const list = html('div', {}, html('p', { class: 'empty' }, 'Reading…'));
  const actions = html('div', { class: 'actions' });
  const problem = notice();
  const form = searchForm(drawActions, browse);
  const ticked = new Set();
  let view;
  let page;

  /** Starts are the key after which each page so far starts, and how many rows come before it. */
  async function load(filter, starts) {
    const asked = { filter, starts };
    view = asked;
    list.ariaBusy = 'true';
    const outcome = await search('messages', { ...source, ...filter, after: starts.at(-1).after }).catch((error) => ({ error }));
    if (view !== asked) return;
    if (outcome.messages?.length === 0 && starts.length > 1) return load(filter, starts.slice(0, -1));
    list.ariaBusy = null;
    page = outcome.error ? undefined : { ...outcome, readAt: Date.now() };
    problem.say(outcome.error?.message ?? '');
    ticked.clear();
    draw();
  }

  function browse() {
    load(form.typed(), [{ after: '', offset: 0 }]);
  }

  function changed() {
    load(view.filter, view.starts);
    refreshSoon();
  }

  /** The ticked messages, or else all that the form describes, whether or not it was browsed. */
  function selection() {
    if (ticked.size > 0) return { ...source, keys: [...ticked].join(' ') };
    if (JSON.stringify(form.typed()) !== JSON.stringify(view.filter)) browse();
    return { ...source, ...form.typed() };
  }

  function drawActions() {
    const scope = ticked.size > 0 ? `${count(ticked.size)} ticked` : narrows(form.typed()) ? 'matching' : 'all';
    const button = (action, kind = '') => html('button',
      { class: `action ${kind}`, onclick: () => offer(action, selection(), changed) }, `${words(action.toUpperCase())} ${scope}…`);
    patch(actions,
      deadLetters && button('replay', 'primary'),
      button('move'),
      button('delete'),
      ticked.size === 0 && html('button', { class: 'action', onclick: () => exportMessages(selection()) }, `Export ${scope}`));
  }

  function tick(label, keys) {
    const checked = keys.every((key) => ticked.has(key));
    const onclick = () => {
      keys.forEach((key) => (checked ? ticked.delete(key) : ticked.add(key)));
      draw();
    };
    return html('input', { type: 'checkbox', 'aria-label': label, checked, onclick });
  }

  const rowButtons = (message) => [
    html('button', { onclick: () => showMessage(source, message) }, 'View'),
    deadLetters && html('button',
      { class: 'action', onclick: () => offer('replay', { ...source, keys: message.key }, changed) }, 'Replay…'),
  ];

  function draw() {
    drawActions();
    if (!page) return patch(list);
    const { messages, more, readAt } = page;
    const { filter, starts } = view;
    const { offset } = starts.at(-1);
    const columns = [
      { title: tick('Tick all on this page', messages.map(({ key }) => key)), kind: 'tick', cell: ({ key }) => tick('Tick', [key]) },
      ...(deadLetters ? DEAD_LETTER_COLUMNS : COLUMNS),
      { title: '', kind: 'buttons', cell: rowButtons },
    ];
    patch(list,
      table({
        columns,
        rows: messages,
        keyOf: ({ key }) => key,
        whenEmpty: narrows(filter) ? 'No message matches.' : 'There are no messages here.',
      }),
      html('p', { class: 'footnote' }, dim(`Read at ${time(readAt)}, in order of delivery.`)),
      pager({
        offset,
        shown: messages.length,
        previous: starts.length > 1 && (() => load(filter, starts.slice(0, -1))),
        next: more && (() => load(filter, [...starts, { after: messages.at(-1).key, offset: offset + messages.length }])),
      }));
  }

  function refresh(depth) {
    const settled = page && !list.ariaBusy && !narrows(view.filter);
    if (settled && (depth === 0) !== (page.messages.length === 0)) load(view.filter, view.starts);
  }

  drawActions();
  browse();
  return { element: card('Messages', [actions], form.element, problem.element, list), refresh, changed };
}
