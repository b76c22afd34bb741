// One queue: its figures, its charts, who has it open, and its messages.
import { get } from './api.js';
import { trendCharts } from './chart.js';
import { html, patch } from './dom.js';
import { age, count } from './format.js';
import { handlesOf } from './handles.js';
import { depthTiles, messageBrowser } from './messages.js';
import { countOrDash, heading, link, moment, orDash, tile } from './parts.js';
import { offerToImport, offerToSend } from './sending.js';
import { traceSwitch } from './trace.js';

const traffic = (label, number, lastMs) =>
  tile(label, [count(number), lastMs > 0 && html('small', {}, 'Last at ', moment(lastMs))]);

export function queuePage([name = ''], refreshSoon) {
  const tiles = html('div', { class: 'tiles four' });
  const charts = html('div', { class: 'pair' });
  const actions = html('div', { class: 'actions' });
  const handles = handlesOf({ name }, refreshSoon);
  const browser = messageBrowser({ queue: name }, {}, refreshSoon);
  const button = (label, offer) => html('button', { class: 'action', onclick: () => offer(name, browser.changed) }, label);

  async function refresh() {
    const [{ queue, trend, intervalMs, takesDeadLetters }] = await Promise.all([get('queue', { name }), handles.refresh()]);
    patch(actions,
      takesDeadLetters && html('a', { class: 'button', href: link('dead-letters', name) }, 'Show as dead letters'),
      queue.role !== 'TEMPORARY' && traceSwitch(name, queue.traced, refreshSoon),
      button('Send a message…', offerToSend),
      button('Import…', offerToImport));
    patch(tiles,
      ...depthTiles(queue),
      tile('Oldest waiting', orDash(queue.oldestAgeMs && age(queue.oldestAgeMs))),
      tile('Uncommitted', countOrDash(queue.uncommitted)),
      traffic('In since start', queue.puts, queue.lastPutMs),
      traffic('Out since start', queue.removals, queue.lastGetMs));
    patch(charts, ...trendCharts(trend, intervalMs));
    browser.refresh(queue.depth);
  }

  return {
    content: [heading(name, 'Browsing takes nothing off the queue.', actions), tiles, charts, handles.element, browser.element],
    refresh,
  };
}
