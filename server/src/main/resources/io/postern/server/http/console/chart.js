// Charts of recent samples, with the newest at the right.
import { html, svg } from './dom.js';
import { age, compact } from './format.js';
import { card } from './parts.js';

/** A young queue manager's chart spans this many samples, and widens as they come. */
const FEWEST = 6;

const span = (values) => Math.max(values.length, FEWEST) - 1;

/** A round number at or above the peak, whose half is round too. */
function ceiling(values) {
  const peak = Math.max(2, ...values);
  const unit = 10 ** Math.floor(Math.log10(peak));
  return unit * [1, 2, 4, 6, 8, 10].find((step) => step * unit >= peak);
}

function trace(values, top, tone) {
  const x = (i) => (100 - (100 * (values.length - 1 - i)) / span(values)).toFixed(2);
  const points = values.map((value, i) => `${x(i)},${(100 - (100 * value) / top).toFixed(2)}`).join(' ');
  return svg('g', { class: tone },
    svg('polygon', { class: 'area', points: `${x(0)},100 ${points} 100,100` }),
    svg('polyline', { class: 'line', points }));
}

function canvas(attributes, ...content) {
  return svg('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none', role: 'img', ...attributes }, ...content);
}

export function sparkline(values, tone) {
  return canvas({ class: 'spark', 'aria-label': 'Recent depth' }, trace(values, Math.max(4, ...values), tone));
}

function chart(title, intervalMs, series) {
  const top = ceiling(series.flatMap(({ values }) => values));
  const spanMs = span(series[0].values) * intervalMs;
  const labels = (kind, texts) => html('div', { class: kind }, texts.map((text) => html('span', {}, text)));
  return card(title, series.map(({ label, tone }) => html('span', { class: `key ${tone}` }, label)),
    html('div', { class: 'chart' },
      labels('values', [top, top / 2, 0].map(compact)),
      canvas({ 'aria-label': title },
        [0, 50, 100].map((y) => svg('line', { class: 'rule', x1: 0, x2: 100, y1: y, y2: y })),
        series.map(({ values, tone }) => trace(values, top, tone))),
      labels('times', [`${age(spanMs)} ago`, `${age(spanMs / 2)} ago`, 'now'])));
}

export function trendCharts({ depths, puts, removals }, intervalMs) {
  return [
    chart('Messages a second', intervalMs, [
      { label: 'In', tone: 'accent', values: puts },
      { label: 'Out', tone: 'second', values: removals },
    ]),
    chart('Depth', intervalMs, [{ label: 'Messages', tone: 'accent', values: depths }]),
  ];
}
