// One message: its body, headers and properties.
import { download } from './api.js';
import { dialog, facts } from './dialogs.js';
import { html } from './dom.js';
import { bytes, preciseTime, words } from './format.js';
import { link, notice } from './parts.js';

const TIMES = ['timestamp', 'expiration', 'due'];

/** The source is the queue or subscription that has the message. */
export function showMessage(source, { key, headers, properties, text, hex, cut }) {
  const problem = notice();
  const body = html('pre', { tabindex: 0 });
  const flip = html('button', { hidden: text === undefined || hex === undefined, onclick: () => showBody(!body.className) });
  const fileName = `${headers.id}.${headers.bodyType === 'TEXT' ? 'txt' : 'bin'}`;
  const save = () => download('body', { ...source, key }, fileName).catch((error) => problem.say(error.message));

  function showBody(inHex) {
    body.className = inHex ? 'hex' : '';
    body.textContent = inHex ? hex : text;
    flip.textContent = inHex ? 'Show as text' : 'Show as hex';
  }

  showBody(text === undefined);
  dialog(headers.id,
    html('section', {},
      html('header', {},
        html('h2', {}, `${words(headers.bodyType)}, ${bytes(Number(headers.bodyBytes))}`),
        html('div', { class: 'actions' },
          flip,
          html('a', { class: 'button', href: link('trace', headers.id) }, 'Trace'),
          html('button', { onclick: save }, 'Download'))),
      problem.element,
      body,
      cut && html('p', { class: 'dim' }, 'This is its start. Download it to see the rest.')),
    facts('Headers', Object.entries(headers).map(([name, value]) => [name, TIMES.includes(name) ? preciseTime(value) : value])),
    facts('Properties', Object.entries(properties)));
}
