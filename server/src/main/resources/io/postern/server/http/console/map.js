// Draws this queue manager between the partners that its channels lead to.
import { svg } from './dom.js';
import { compact, plural, words } from './format.js';
import { toneOf } from './parts.js';

const WIDTH = 1100;
const LANE = 62;
const GAP = 26;
const NODE_WIDTH = 170;
const WORST_FIRST = ['bad', 'warn', 'good', 'idle'];

const clip = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** A channel that has never run knows no partner's name, and stands alone. */
function partners(channels) {
  const groups = Map.groupBy(channels, ({ channel }) =>
    (channel.type === 'SVRCONN' ? 'Applications' : channel.partner || `?${channel.name}`));
  return [...groups].map(([key, summaries]) => {
    const { channel: { type, peer }, queue } = summaries.find(({ channel }) => channel.type === 'SDR') ?? summaries[0];
    const connections = summaries.reduce((sum, summary) => sum + summary.instances, 0);
    return {
      name: key.startsWith('?') ? 'Unknown partner' : key,
      detail: type === 'SVRCONN' ? plural(connections, 'connection') : peer || (queue && `by way of ${queue}`),
      summaries,
      height: summaries.length * LANE + GAP,
    };
  });
}

function box(kind, x, y, height, name, detail) {
  return svg('g', { class: kind },
    svg('title', {}, `${name} ${detail}`),
    svg('rect', { x: x - NODE_WIDTH / 2, y: y - height / 2, width: NODE_WIDTH, height, rx: 12 }),
    svg('text', { x, y: y + (detail ? -2 : 5) }, clip(name, 16)),
    svg('text', { class: 'small', x, y: y + 16 }, clip(detail, 24)));
}

function caption({ channel, depth, instances }) {
  const moved = channel.type === 'SVRCONN' ? plural(instances, 'connection') : `${compact(channel.messages)} moved`;
  const detail = depth > 0 ? `${compact(depth)} waiting` : channel.state === 'RUNNING' && moved;
  return [words(channel.state), detail].filter(Boolean).join(' · ');
}

/** It curves away from the hub, then runs level, through its label, to the partner. */
function edge(summary, side, hubY, y) {
  const at = (offset) => WIDTH / 2 + side * offset;
  const [hub, bend, level, far] = [NODE_WIDTH / 2, 125, 165, WIDTH / 2 - 24 - NODE_WIDTH].map(at);
  const outward = summary.channel.type === 'SDR';
  const d = outward
    ? `M${hub} ${hubY}C${bend} ${hubY} ${bend} ${y} ${level} ${y}H${far - side * 8}`
    : `M${far} ${y}H${level}C${bend} ${y} ${bend} ${hubY} ${hub + side * 8} ${hubY}`;
  const back = outward ? -side * 10 : side * 10;
  const middle = at(252);
  return svg('g', { class: `edge ${toneOf(summary.channel.state)}` },
    svg('path', { class: 'wire', d }),
    svg('path', { class: summary.moving ? 'flow' : 'wire', d: summary.moving ? d : '' }),
    svg('path', { class: 'arrow', d: `M${outward ? `${far} ${y}` : `${hub} ${hubY}`}l${back} -5.5v11z` }),
    svg('rect', { x: middle - 79, y: y - 20, width: 158, height: 40, rx: 8 }),
    svg('text', { x: middle, y: y - 3 }, clip(summary.channel.name, 18)),
    svg('text', { class: 'small', x: middle, y: y + 12 }, caption(summary)));
}

const heightOf = (column) => column.reduce((sum, partner) => sum + partner.height, 0);

function drawColumn(column, side, middle, hubHeight) {
  const lanes = column.flatMap((partner) => partner.summaries);
  let top = middle - heightOf(column) / 2;
  return column.flatMap(({ name, detail, summaries, height }) => {
    const y = top + height / 2;
    top += height;
    const tone = WORST_FIRST.find((one) => summaries.some((summary) => toneOf(summary.channel.state) === one));
    return [
      ...summaries.map((summary, i) => edge(summary, side,
        middle + hubHeight * ((lanes.indexOf(summary) + 1) / (lanes.length + 1) - 0.5),
        y + (i - (summaries.length - 1) / 2) * LANE)),
      box(`node ${tone}`, WIDTH / 2 + side * (WIDTH / 2 - 24 - NODE_WIDTH / 2), y, height - GAP, name, detail),
    ];
  });
}

export function map(name, channels) {
  const [left, right] = [[], []];
  for (const partner of partners(channels)) {
    (heightOf(right) <= heightOf(left) ? right : left).push(partner);
  }
  const height = Math.max(heightOf(left), heightOf(right), 160) + 50;
  const hubHeight = Math.max(100, height / 3);
  return svg('svg', { class: 'map', viewBox: `0 0 ${WIDTH} ${height}`, role: 'img', 'aria-label': 'Queue managers and channels' },
    drawColumn(left, -1, height / 2, hubHeight),
    drawColumn(right, 1, height / 2, hubHeight),
    box('here', WIDTH / 2, height / 2, hubHeight, name, 'this queue manager'));
}
