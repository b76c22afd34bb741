// A card with a table that the queue manager filters, sorts and pages.
import { get } from './api.js';
import { html, patch } from './dom.js';
import { card } from './parts.js';
import { pager, table } from './table.js';

/** What each listing was last asked for, so that it is as it was left when its page opens again. */
const views = new Map();

export function listing({ title, path, query = {}, columns, keyOf, whenEmpty }, refreshSoon) {
  const name = JSON.stringify([path, query]);
  let view = views.get(name) ?? { filter: '', order: '', offset: 0 };
  const list = html('div');
  const filter = html('input', {
    type: 'search', placeholder: 'Filter', 'aria-label': `Filter ${title}`, value: view.filter,
    oninput: () => show({ filter: filter.value, offset: 0 }),
  });

  function show(change) {
    view = { ...view, ...change };
    views.set(name, view);
    refreshSoon();
  }

  async function refresh() {
    const asked = view;
    const { rows, offset, limit, total } = await get(path, { ...query, ...asked });
    if (asked !== view) return;
    patch(list,
      table({
        columns, rows, keyOf,
        whenEmpty: view.filter ? 'Nothing matches.' : whenEmpty,
        order: view.order,
        reorder: (order) => show({ order, offset: 0 }),
      }),
      pager({
        offset, total,
        shown: rows.length,
        previous: offset > 0 && (() => show({ offset: offset - limit })),
        next: offset + limit < total && (() => show({ offset: offset + limit })),
      }));
  }

  return { element: card(title, [filter], list), refresh };
}
