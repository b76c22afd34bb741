// The message browser, and the view of one message.
import { get } from './api.js';
import { html } from './dom.js';
import { bytes, count, time, words } from './format.js';
import { card, dialog, mono, notice, orDash, table } from './parts.js';

export const preview = (message) => mono(message.preview);
export const sent = ({ headers }) => orDash(headers.timestamp && time(headers.timestamp));

function facts(title, values) {
  const entries = Object.entries(values);
  return entries.length > 0 && html('section', {},
    html('h2', {}, title),
    html('dl', {}, entries.flatMap(([name, value]) => [html('dt', {}, name), html('dd', {}, value)])));
}

function show(message) {
  dialog(message.headers.id,
    html('section', {},
      html('h2', {}, `${words(message.headers.bodyType)}, ${bytes(message.headers.bodyBytes)}`),
      html('pre', {}, message.body)),
    facts('Headers', message.headers),
    facts('Properties', message.properties));
}

/** It loads only when asked to, so that rows stay where they are while someone reads them. */
export function messageBrowser(queue, columns, actionsOf = () => []) {
  const list = html('div');
  const outcome = notice();
  const selector = html('input', {
    type: 'search', 'aria-label': 'Selector', placeholder: "Selector, such as region = 'EU'",
  });
  const buttons = (message) => html('div', { class: 'actions buttons' },
    html('button', { onclick: () => show(message) }, 'View'), actionsOf(message));
  let applied = '';

  async function load() {
    try {
      const { messages, more } = await get('messages', { queue, selector: applied });
      list.replaceChildren(table([...columns, ['', buttons]], messages, applied ? 'No message matches.' : 'No message waits here.'));
      if (more) {
        list.append(html('p', { class: 'footnote' }, `The first ${count(messages.length)}. Use a selector to find others.`));
      }
    } catch (error) {
      list.replaceChildren();
      outcome.say(error.message);
    }
  }

  function onsubmit(event) {
    event.preventDefault();
    applied = selector.value;
    outcome.say('');
    load();
  }

  load();
  const form = html('form', { class: 'actions', onsubmit }, selector, html('button', {}, 'Browse'));
  return { content: [outcome.element, card('Messages', [form], list)], load, say: outcome.say, selector: () => applied };
}
