// The group, as this replica sees it. It is the only page of a replica that does not lead.
import { get } from './api.js';
import { html, patch } from './dom.js';
import { count, words } from './format.js';
import { card, dim, heading, mono, table, tag, tile } from './parts.js';

const figure = (value, unit = 1) => (value === undefined ? dim('–') : count(Math.floor(value / unit)));

const columns = (leader) => [
  ['Replica', (replica) => html('span', {}, mono(replica.address), ' ', replica.address === leader && tag('Leader', 'good'))],
  ['Votes', (replica) => (replica.votes ? 'Yes' : tag('No', 'warn'))],
  ['Reachable', (replica) => (replica.reachable ? 'Yes' : tag('No', 'bad'))],
  ['Lag, entries', (replica) => figure(replica.lag), 'number'],
  ['Free disk, MB', (replica) => figure(replica.freeBytes, 2 ** 20), 'number'],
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
  async function refresh() {
    const { group } = await get('summary');
    patch(tiles, ...(group
      ? [tile('This replica', words(group.role)), tile('Term', count(group.term)), tile('Leader', group.leader ?? 'None')]
      : []));
    patch(list, table(columns(group?.leader), group?.replicas ?? [], 'This is a lone queue manager.'));
  }
  return {
    content: [heading('Replicas', 'Who leads, and who keeps up.'), tiles, card('The group', [], list)],
    refresh,
  };
}
