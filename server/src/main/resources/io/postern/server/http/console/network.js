// The map, and the channels behind it. A receiver has a row for each of its senders.
import { get } from './api.js';
import { html, patch } from './dom.js';
import { plural } from './format.js';
import { listing } from './listing.js';
import { map } from './map.js';
import { card, countOrDash, dim, heading, orDash, pill, queueLink, toneOf } from './parts.js';

const TYPES = { SDR: 'Sender', RCVR: 'Receiver', SVRCONN: 'Clients' };

const keyOf = ({ channel }) => `${channel.name} ${channel.partner}`;

function partner({ channel, connections, address }) {
  if (channel.type === 'SVRCONN') return plural(connections, 'connection');
  return orDash((channel.partner || address) && [channel.partner, ' ', dim(address)]);
}

const CHANNELS = {
  title: 'Channels',
  path: 'channels',
  keyOf,
  whenEmpty: 'No channel is defined.',
  columns: [
    { title: 'Channel', sort: 'name', kind: 'name', cell: ({ channel }) => html('strong', {}, channel.name) },
    { title: 'Type', sort: 'type', cell: ({ channel }) => TYPES[channel.type] },
    { title: 'State', sort: 'state', cell: ({ channel }) => pill(channel.state) },
    { title: 'Partner', sort: 'partner', kind: 'text', cell: partner },
    { title: 'Transmission queue', kind: 'text', cell: ({ queue }) => orDash(queue && queueLink(queue)) },
    { title: 'Waiting', sort: 'depth', kind: 'number', cell: ({ depth }) => countOrDash(depth) },
    { title: 'Moved', sort: 'moved', kind: 'number', cell: ({ channel }) => countOrDash(channel.messages) },
    { title: 'In doubt', sort: 'inDoubt', kind: 'number', cell: ({ channel }) => countOrDash(channel.inDoubt) },
  ],
};

function trouble({ channel: { name, state, error } }) {
  return html('p', { class: `notice ${toneOf(state)}` }, html('strong', {}, name), ` ${error}`);
}

export function networkPage(_, refreshSoon) {
  const drawing = html('div', { class: 'scroll' });
  const troubles = html('div', { class: 'page' });
  const list = listing(CHANNELS, refreshSoon);
  let moved = new Map();

  async function refresh({ name }) {
    const [rows] = await Promise.all([get('network'), list.refresh()]);
    patch(drawing, map(name, rows.map((row) => ({ ...row, moving: row.channel.messages > moved.get(keyOf(row)) }))));
    moved = new Map(rows.map((row) => [keyOf(row), row.channel.messages]));
    patch(troubles, ...rows.filter(({ channel }) => channel.error).map(trouble));
  }

  return {
    content: [
      heading('Network', 'This queue manager and its neighbours.'),
      troubles,
      card('Map', [dim('Dots run where messages move')], drawing),
      list.element,
    ],
    refresh,
  };
}
