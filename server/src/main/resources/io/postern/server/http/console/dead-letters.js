// A dead-letter or backout queue: why each message is there, and the way back.
import { get } from './api.js';
import { html } from './dom.js';
import { messageBrowser } from './messages.js';
import { heading, queueLink } from './parts.js';

export function deadLettersPage([backoutQueue], refreshSoon) {
  const page = html('div', { class: 'page' });
  let shown;
  let browser;

  function open(queue) {
    shown = queue;
    browser = queue && messageBrowser({ queue }, { deadLetters: true }, refreshSoon);
    page.replaceChildren(...(queue
      ? [heading('Dead letters', ['What could not be delivered, on ', queueLink(queue), '.']), browser.element]
      : [heading('Dead letters', 'There is no dead-letter queue. Name one with ALTER QMGR DEADQ(name).')]));
  }

  async function refresh({ deadLetterQueue }) {
    const name = backoutQueue || deadLetterQueue;
    if (name !== shown) open(name);
    if (name) browser.refresh((await get('queue', { name })).queue.depth);
  }

  return { content: [page], refresh };
}
