// Tables. A column has a title and a function from a row to its cell. It may have a kind, which is
// its class, and the name by which it is sorted.
import { html } from './dom.js';
import { count } from './format.js';

const WRAPPING = ['name', 'text', 'prose'];
const LONG_WORD = /\S{22}/;

/** Numbers start with the largest, and words with A. A third click restores the usual order. */
function header({ title, kind, sort }, order, reorder) {
  if (!sort || !reorder) return html('th', { class: kind }, title);
  const orders = kind === 'number' ? [`-${sort}`, sort] : [sort, `-${sort}`];
  const next = orders[orders.indexOf(order) + 1] ?? '';
  const direction = orders.includes(order) && (order === sort ? 'ascending' : 'descending');
  return html('th', { class: kind, 'aria-sort': direction },
    html('button', { class: 'sort', onclick: () => reorder(next) }, title));
}

/** A short word is never broken, and a long one must be, or it would push columns out of view. */
function cellOf(row, { title, cell, kind }) {
  const element = html('td', { class: kind, 'data-label': typeof title === 'string' && title }, cell(row));
  if (WRAPPING.includes(kind) && LONG_WORD.test(element.textContent)) element.classList.add('long');
  return element;
}

/** The order is a column's sort name, after a minus if it descends. A row keeps its focus by its key. */
export function table({ columns, rows, keyOf, whenEmpty, order, reorder }) {
  if (rows.length === 0) return html('p', { class: 'empty' }, whenEmpty);
  const cells = (row) => columns.map((column) => cellOf(row, column));
  return html('div', { class: 'scroll' },
    html('table', {},
      html('thead', {}, html('tr', {}, columns.map((column) => header(column, order, reorder)))),
      html('tbody', {}, rows.map((row) => html('tr', { 'data-key': keyOf?.(row) }, cells(row))))));
}

/** Previous and next each turn the page, and are false where there is none. */
export function pager({ offset, shown, total, previous, next }) {
  const button = (label, turn) => html('button', { 'aria-disabled': String(!turn), onclick: turn || null }, label);
  const whole = total === undefined ? '' : ` of ${count(total)}`;
  return Boolean(previous || next) && html('div', { class: 'pager' },
    html('span', {}, shown > 0 && `${count(offset + 1)}–${count(offset + shown)}${whole}`),
    html('div', { class: 'actions' }, button('Previous', previous), button('Next', next)));
}
