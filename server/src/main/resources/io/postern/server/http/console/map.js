// Draws this queue manager between the partners that its channels lead to.
import { svg } from './dom.js';
import { compact, plural, words } from './format.js';
import { toneOf } from './parts.js';

const WIDTH = 1100;
const LANE = 66;
const GAP = 26;
const NODE_WIDTH = 170;
const SMALLEST_FITS = 24;
const WORST_FIRST = ['bad', 'warn', 'good', 'idle'];

/** Centres a name on a point. A long one takes smaller type and more lines, and is never cut. */
function label(text, x, y, { fits, kind }) {
  if (text.length <= fits) return svg('text', { class: kind, x, y }, text);
  const lineCount = Math.ceil(text.length / SMALLEST_FITS);
  const lines = text.match(new RegExp(`.{1,${Math.ceil(text.length / lineCount)}}`, 'gsu'));
  return svg('text', { class: `${kind ?? ''} long` },
    lines.map((line, i) => svg('tspan', { x, y: y + (kind ? i : i - lines.length + 1) * 10 }, line)));
}

/** A channel that has never run knows no partner's name, and stands alone. */
function partners(channels) {
  const groups = Map.groupBy(channels, ({ channel }) =>
    (channel.type === 'SVRCONN' ? 'Applications' : channel.partner || `?${channel.name}`));
  return [...groups].map(([key, summaries]) => {
    const { channel: { type }, address } = summaries.find(({ channel }) => channel.type === 'SDR') ?? summaries[0];
    const connections = summaries.reduce((sum, summary) => sum + summary.connections, 0);
    return {
      name: key.startsWith('?') ? 'Unknown partner' : key,
      detail: type === 'SVRCONN' ? plural(connections, 'connection') : address,
      summaries,
      height: summaries.length * LANE + GAP,
    };
  });
}

function box(kind, x, y, height, name, detail) {
  return svg('g', { class: kind },
    svg('title', {}, `${name} ${detail}`),
    svg('rect', { x: x - NODE_WIDTH / 2, y: y - height / 2, width: NODE_WIDTH, height, rx: 12 }),
    label(name, x, y + (detail ? -2 : 5), { fits: 15 }),
    label(detail.split(',')[0], x, y + 14, { fits: 24, kind: 'small' }));
}

function caption({ channel, depth, connections }) {
  const moved = channel.type === 'SVRCONN' ? plural(connections, 'connection') : `${compact(channel.messages)} moved`;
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
    svg('rect', { x: middle - 79, y: y - 22, width: 158, height: 44, rx: 8 }),
    label(summary.channel.name, middle, y - 2, { fits: 17 }),
    svg('text', { class: 'small', x: middle, y: y + 13 }, caption(summary)));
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
