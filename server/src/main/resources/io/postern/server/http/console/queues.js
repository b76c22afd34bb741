// The first page: totals, and the queues with their backlogs first.
import { get } from './api.js';
import { sparkline, trendCharts } from './chart.js';
import { html, patch } from './dom.js';
import { age, count, rate } from './format.js';
import { listing } from './listing.js';
import { countOrDash, heading, orDash, queueLink, tag, tile } from './parts.js';

const NEARLY_FULL = 0.8;

function remark({ queue, isDeadLetterQueue }) {
  if (queue.depth >= queue.maxDepth) return ['full', 'bad'];
  if (queue.depth >= NEARLY_FULL * queue.maxDepth) return ['nearly full', 'warn'];
  if (isDeadLetterQueue) return ['dead letters', queue.depth ? 'bad' : 'idle'];
  return { TRANSMISSION: ['transmission', 'second'], TEMPORARY: ['temporary', 'idle'] }[queue.role] ?? [];
}

function name(row) {
  const [text, tone] = remark(row);
  return [queueLink(row.queue.name), ' ', text && tag(text, tone), ' ', row.queue.traced && tag('traced', 'accent')];
}

const QUEUES = {
  title: 'Local queues',
  path: 'queues',
  keyOf: ({ queue }) => queue.name,
  whenEmpty: 'No queue is defined.',
  columns: [
    { title: 'Queue', sort: 'name', kind: 'name', cell: name },
    { title: 'Depth', sort: 'depth', kind: 'number', cell: ({ queue }) => count(queue.depth) },
    { title: 'Held', sort: 'held', kind: 'number', cell: ({ queue }) => countOrDash(queue.held) },
    { title: 'Trend', cell: (row) => sparkline(row.depths, remark(row)[1] ?? 'accent') },
    { title: 'In/s', sort: 'in', kind: 'number', cell: ({ putRate }) => orDash(putRate && rate(putRate)) },
    { title: 'Out/s', sort: 'out', kind: 'number', cell: ({ removalRate }) => orDash(removalRate && rate(removalRate)) },
    { title: 'Oldest', sort: 'oldest', kind: 'number', cell: ({ queue }) => orDash(queue.oldestAgeMs && age(queue.oldestAgeMs)) },
    { title: 'Senders', sort: 'senders', kind: 'number', cell: ({ queue }) => countOrDash(queue.senders) },
    { title: 'Consumers', sort: 'consumers', kind: 'number', cell: ({ queue }) => countOrDash(queue.consumers) },
  ],
};

export function queuesPage(_, refreshSoon) {
  const tiles = html('div', { class: 'tiles' });
  const charts = html('div', { class: 'pair' });
  const list = listing(QUEUES, refreshSoon);

  async function refreshTotals() {
    const { trend, intervalMs, syncMs } = await get('totals');
    patch(tiles,
      tile('Messages queued', count(trend.depths.at(-1))),
      tile('Arriving', `${rate(trend.puts.at(-1))} / s`),
      tile('Leaving', `${rate(trend.removals.at(-1))} / s`),
      tile('Disk sync', syncMs ? `${syncMs.toFixed(2)} ms` : 'idle'));
    patch(charts, ...trendCharts(trend, intervalMs));
  }

  return {
    content: [heading('Queues', 'What waits, and how fast it moves.'), tiles, charts, list.element],
    refresh: () => Promise.all([refreshTotals(), list.refresh()]),
  };
}
