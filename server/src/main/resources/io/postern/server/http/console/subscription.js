// One durable subscription: its figures, who has it open, and its messages.
import { get } from './api.js';
import { html, patch } from './dom.js';
import { count } from './format.js';
import { handlesOf } from './handles.js';
import { depthTiles, messageBrowser } from './messages.js';
import { heading, mono, tile } from './parts.js';

export function subscriptionPage([name = '', clientId = ''], refreshSoon) {
  const about = html('span');
  const tiles = html('div', { class: 'tiles' });
  const handles = handlesOf({ name, clientId }, refreshSoon);
  const browser = messageBrowser({ subscription: name, clientId }, {}, refreshSoon);

  async function refresh() {
    const [subscription] = await Promise.all([get('subscription', { name, clientId }), handles.refresh()]);
    const { topic, selector, consumers, depth } = subscription;
    patch(about, html('span', {}, 'A durable subscription to ', mono(topic), clientId && [' of ', mono(clientId)], selector && [', where ', mono(selector)]));
    patch(tiles, ...depthTiles(subscription), tile('Consumers', count(consumers)));
    browser.refresh(depth);
  }

  return { content: [heading(name, about), tiles, handles.element, browser.element], refresh };
}
