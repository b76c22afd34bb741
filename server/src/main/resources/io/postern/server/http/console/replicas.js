// The group, as this replica sees it. It is the only page of a replica that does not lead.
import { html, patch } from './dom.js';
import { count, words } from './format.js';
import { card, heading, mono, notice, orDash, tag, tile } from './parts.js';
import { table } from './table.js';

const figure = (value, unit = 1) => orDash(value !== undefined && count(Math.floor(value / unit)));

const columns = (leader) => [
  { title: 'Replica', kind: 'name', cell: ({ address }) => [mono(address), ' ', address === leader && tag('Leader', 'good')] },
  { title: 'Votes', cell: ({ votes }) => (votes ? 'Yes' : tag('No', 'warn')) },
  { title: 'Reachable', cell: ({ reachable }) => (reachable ? 'Yes' : tag('No', 'bad')) },
  { title: 'Lag, entries', kind: 'number', cell: ({ lag }) => figure(lag) },
  { title: 'Free disk, MB', kind: 'number', cell: ({ freeBytes }) => figure(freeBytes, 2 ** 20) },
];

/** Why the other pages have nothing to show, or nothing if they have. */
export function whyNotLeading(group) {
  if (!group || group.role === 'LEADER') return '';
  const lead = group.leader
    ? `This replica does not lead. ${group.leader} does, and its console has the queues.`
    : 'This replica knows of no leader.';
  return `${lead} ${group.waitingFor ?? ''}`.trim();
}

export function replicasPage() {
  const tiles = html('div', { class: 'tiles' });
  const list = html('div');
  const following = notice();
  function refresh({ group }) {
    following.say(whyNotLeading(group), 'warn');
    patch(tiles, ...(group
      ? [tile('This replica', words(group.role)), tile('Term', count(group.term)), tile('Leader', group.leader ?? 'None')]
      : []));
    patch(list, table({
      columns: columns(group?.leader),
      rows: group?.replicas ?? [],
      keyOf: ({ address }) => address,
      whenEmpty: 'This is a lone queue manager.',
    }));
  }
  return {
    content: [heading('Replicas', 'Who leads, and who keeps up.'), following.element, tiles, card('The group', [], list)],
    refresh,
  };
}
