// One queue: its figures, its charts and its messages.
import { get } from './api.js';
import { trendCharts } from './chart.js';
import { html, patch } from './dom.js';
import { age, bytes, count, words } from './format.js';
import { messageBrowser, preview, sent } from './messages.js';
import { heading, orDash, tile } from './parts.js';

const COLUMNS = [
  ['Sent', sent],
  ['Type', ({ headers }) => words(headers.bodyType)],
  ['Priority', ({ headers }) => headers.priority, 'number'],
  ['Size', ({ headers }) => bytes(headers.bodyBytes), 'number'],
  ['Body', preview, 'wide'],
];

export function queuePage(name) {
  const tiles = html('div', { class: 'tiles' });
  const charts = html('div', { class: 'pair' });
  const browser = messageBrowser(name, COLUMNS);
  const replay = html('a', { class: 'button', href: `#dead-letters/${encodeURIComponent(name)}`, hidden: true }, 'Replay…');

  async function refresh() {
    const { queue, trend, intervalMs, takesDeadLetters } = await get('queue', { name });
    replay.hidden = !takesDeadLetters;
    patch(tiles,
      tile('Depth', count(queue.depth)),
      tile('Oldest message', orDash(queue.oldestAgeMs && age(queue.oldestAgeMs))),
      tile('Consumers', count(queue.consumers)),
      tile('Uncommitted', count(queue.uncommitted)),
      tile('In since start', count(queue.puts)),
      tile('Out since start', count(queue.removals)));
    patch(charts, ...trendCharts(trend, intervalMs));
  }

  return {
    content: [heading(name, 'Browsing takes nothing off the queue.', replay), tiles, charts, ...browser.content],
    refresh,
  };
}
