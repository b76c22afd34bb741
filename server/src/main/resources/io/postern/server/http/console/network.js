// The map, and the channels behind it.
import { get } from './api.js';
import { html, patch } from './dom.js';
import { count, plural } from './format.js';
import { map } from './map.js';
import { card, heading, orDash, pill, queueLink, table, toneOf } from './parts.js';

const TYPES = { SDR: 'Sender', RCVR: 'Receiver', SVRCONN: 'Clients' };

const COLUMNS = [
  ['Channel', ({ channel }) => html('strong', {}, channel.name)],
  ['Type', ({ channel }) => TYPES[channel.type]],
  ['State', ({ channel }) => pill(channel.state)],
  ['Partner', ({ channel, instances }) =>
    (channel.type === 'SVRCONN' ? plural(instances, 'connection') : orDash(channel.partner || channel.peer))],
  ['Transmission queue', ({ queue }) => orDash(queue && queueLink(queue))],
  ['Moved', ({ channel }) => orDash(channel.messages && count(channel.messages)), 'number'],
  ['In doubt', ({ channel }) => orDash(channel.inDoubt && count(channel.inDoubt)), 'number'],
];

function trouble({ channel: { name, state, error } }) {
  return html('p', { class: `notice ${toneOf(state)}` }, html('strong', {}, name), ` ${error}`);
}

export function networkPage() {
  const drawing = html('div', { class: 'scroll' });
  const troubles = html('div', { class: 'page' });
  const list = html('div');
  let moved = new Map();

  async function refresh() {
    const { name, channels } = await get('channels');
    const summaries = channels.map((one) => ({ ...one, moving: one.channel.messages > moved.get(one.channel.name) }));
    moved = new Map(channels.map(({ channel }) => [channel.name, channel.messages]));
    patch(drawing, map(name, summaries));
    patch(troubles, ...channels.filter(({ channel }) => channel.error).map(trouble));
    patch(list, table(COLUMNS, channels, 'No channel is defined.'));
  }

  return {
    content: [
      heading('Network', 'This queue manager and its neighbours. Dots run where messages move.'),
      card('Map', [], drawing),
      troubles,
      card('Channels', [], list),
    ],
    refresh,
  };
}
