// The first page: totals, and the queues with their backlogs first.
import { get } from './api.js';
import { sparkline, trendCharts } from './chart.js';
import { html, patch } from './dom.js';
import { age, count, rate } from './format.js';
import { card, filterBox, heading, orDash, queueLink, table, tag, tile } from './parts.js';

const NEARLY_FULL = 0.8;

function remark(queue, deadLetterQueue) {
  if (queue.depth >= queue.maxDepth) return ['full', 'bad'];
  if (queue.depth >= NEARLY_FULL * queue.maxDepth) return ['nearly full', 'warn'];
  if (queue.name === deadLetterQueue) return ['dead letters', queue.depth ? 'bad' : 'idle'];
  return { TRANSMISSION: ['transmission', 'second'], TEMPORARY: ['temporary', 'idle'] }[queue.role] ?? [];
}

function columns(deadLetterQueue) {
  const name = ({ queue }) => {
    const [text, tone] = remark(queue, deadLetterQueue);
    return [queueLink(queue.name), text && tag(text, tone)];
  };
  return [
    ['Queue', name],
    ['Depth', ({ queue }) => count(queue.depth), 'number'],
    ['Trend', ({ queue, depths }) => sparkline(depths, remark(queue, deadLetterQueue)[1] ?? 'accent')],
    ['In/s', ({ putRate }) => orDash(putRate && rate(putRate)), 'number'],
    ['Out/s', ({ removalRate }) => orDash(removalRate && rate(removalRate)), 'number'],
    ['Oldest', ({ queue }) => orDash(queue.oldestAgeMs && age(queue.oldestAgeMs)), 'number'],
    ['Consumers', ({ queue }) => orDash(queue.consumers && count(queue.consumers)), 'number'],
  ];
}

export function queuesPage(_, refreshSoon) {
  const tiles = html('div', { class: 'tiles' });
  const charts = html('div', { class: 'pair' });
  const list = html('div');
  const filter = filterBox(refreshSoon);

  async function refresh() {
    const asked = filter.value;
    const { queues, depth, trend, intervalMs, syncMs, deadLetterQueue } = await get('queues', { filter: asked });
    if (asked !== filter.value) return;
    patch(tiles,
      tile('Messages queued', count(depth)),
      tile('Arriving', `${rate(trend.puts.at(-1))} / s`),
      tile('Leaving', `${rate(trend.removals.at(-1))} / s`),
      tile('Disk sync', syncMs ? `${syncMs.toFixed(2)} ms` : 'idle'));
    patch(charts, ...trendCharts(trend, intervalMs));
    patch(list, table(columns(deadLetterQueue), queues.rows, 'No queue has such a name.', queues.total));
  }

  return {
    content: [
      heading('Queues', 'What waits, and how fast it moves.'),
      tiles,
      charts,
      card('Local queues', [filter], list),
    ],
    refresh,
  };
}
