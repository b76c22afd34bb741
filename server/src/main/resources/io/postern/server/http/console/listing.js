// A card with a filtered table that the queue manager fills.
import { get } from './api.js';
import { html, patch } from './dom.js';
import { card, filterBox, table } from './parts.js';

export function listing(title, path, columns, whenEmpty, refreshSoon) {
  const list = html('div');
  const filter = filterBox(refreshSoon);

  async function refresh() {
    const asked = filter.value;
    const { rows, total } = await get(path, { filter: asked });
    if (asked === filter.value) patch(list, table(columns, rows, asked ? 'Nothing matches.' : whenEmpty, total));
  }

  return { element: card(title, [filter], list), refresh };
}
