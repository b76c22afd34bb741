// A dead-letter or backout queue: why each message is there, and the way back.
import { get, post } from './api.js';
import { html } from './dom.js';
import { count, plural } from './format.js';
import { messageBrowser, preview, sent } from './messages.js';
import { dialog, heading, mono, orDash } from './parts.js';

const COLUMNS = [
  ['Sent', sent],
  ['Meant for', ({ headers, properties }) =>
    (properties.JMS_Postern_DeadDestination ?? headers.destination).replace('queue:///', '')],
  ['Reason', ({ properties }) => orDash(properties.JMS_Postern_DeadText), 'prose'],
  ['Body', preview, 'narrow'],
];

function replayer(queue, changed) {
  const browser = messageBrowser(queue, COLUMNS, (message) =>
    html('button', { onclick: (event) => replay(event.target, `JMSMessageID = '${message.headers.id}'`) }, 'Replay'));
  const all = html('button', { class: 'primary', onclick: confirm }, 'Replay all…');

  async function replay(button, selector) {
    button.disabled = true;
    try {
      const { moved, left } = await post('replay', { queue, selector });
      const causes = Object.entries(left).map(([cause, number]) => `${count(number)} stayed: ${cause}`);
      browser.say([`Replayed ${plural(moved, 'message')}.`, ...causes].join('\n'), causes.length ? 'warn' : 'good');
    } catch (error) {
      browser.say(error.message);
    }
    button.disabled = false;
    browser.load();
    changed();
  }

  function confirm() {
    const selector = browser.selector();
    const onclick = () => {
      question.close();
      replay(all, selector);
    };
    const question = dialog('Replay all?', html('section', {},
      html('p', {}, `Every message on ${queue} `, selector && ['that matches ', mono(selector)],
        ' goes back to the queue that it was meant for.'),
      html('div', {}, html('button', { class: 'primary', onclick }, 'Replay'))));
  }

  return [heading('Dead letters', `What could not be delivered, on ${queue}.`, all), ...browser.content];
}

export function deadLettersPage(queue, changed) {
  const page = html('div', { class: 'page' });

  async function refresh() {
    if (page.hasChildNodes()) return;
    const name = queue || (await get('summary')).deadLetterQueue;
    page.replaceChildren(...(name
      ? replayer(name, changed)
      : [heading('Dead letters', 'There is no dead-letter queue. Name one with ALTER QMGR DEADQ(name).')]));
  }

  return { content: [page], refresh };
}
