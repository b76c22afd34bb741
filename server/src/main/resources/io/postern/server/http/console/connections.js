// Who is connected, and who subscribes.
import { count } from './format.js';
import { listing } from './listing.js';
import { dim, heading, mono, orDash } from './parts.js';

const CONNECTIONS = [
  ['Application', (connection) => orDash(connection.application)],
  ['User', (connection) => connection.user || dim('anonymous')],
  ['From', (connection) => connection.peer],
  ['Client id', (connection) => orDash(connection.clientId)],
  ['Sessions', (connection) => count(connection.sessions), 'number'],
  ['Consumers', (connection) => count(connection.consumers), 'number'],
  ['CONN', (connection) => mono(connection.id.replaceAll('-', '').toUpperCase())],
];

const SUBSCRIPTIONS = [
  ['Subscription', (subscription) => subscription.name],
  ['Topic', (subscription) => subscription.topic],
  ['Client id', (subscription) => orDash(subscription.clientId)],
  ['Durable', (subscription) => (subscription.durable ? 'Yes' : 'No')],
  ['Depth', (subscription) => count(subscription.depth), 'number'],
  ['Consumers', (subscription) => count(subscription.consumers), 'number'],
];

export function connectionsPage(_, refreshSoon) {
  const lists = [
    listing('Clients and channels', 'connections', CONNECTIONS, 'Nobody is connected.', refreshSoon),
    listing('Subscriptions', 'subscriptions', SUBSCRIPTIONS, 'Nobody subscribes.', refreshSoon),
  ];
  return {
    content: [heading('Connections', 'Who is here, and what they listen to.'), ...lists.map((list) => list.element)],
    refresh: () => Promise.all(lists.map((list) => list.refresh())),
  };
}
