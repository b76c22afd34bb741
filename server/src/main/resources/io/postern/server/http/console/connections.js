// Who is connected, and who subscribes.
import { html } from './dom.js';
import { count } from './format.js';
import { listing } from './listing.js';
import { countOrDash, dim, heading, link, mono, orDash, tag } from './parts.js';

const CONNECTIONS = {
  title: 'Clients and channels',
  path: 'connections',
  keyOf: ({ id }) => id,
  whenEmpty: 'Nobody is connected.',
  columns: [
    { title: 'Application', sort: 'application', kind: 'name', cell: ({ application }) => orDash(application) },
    { title: 'User', sort: 'user', kind: 'text', cell: ({ user }) => user || dim('anonymous') },
    { title: 'From', sort: 'peer', kind: 'text', cell: ({ peer }) => peer },
    { title: 'Protocol', sort: 'protocol', cell: ({ protocol }) => (protocol === 'POSTERN' ? 'Postern' : protocol) },
    { title: 'Client id', sort: 'clientId', kind: 'text', cell: ({ clientId }) => orDash(clientId) },
    { title: 'Sessions', sort: 'sessions', kind: 'number', cell: ({ sessions }) => count(sessions) },
    { title: 'Consumers', sort: 'consumers', kind: 'number', cell: ({ consumers }) => count(consumers) },
    { title: 'CONN', kind: 'prose', cell: ({ id }) => mono(id.replaceAll('-', '').toUpperCase()) },
  ],
};

const SUBSCRIPTIONS = {
  title: 'Subscriptions',
  path: 'subscriptions',
  keyOf: ({ name, clientId }) => JSON.stringify([name, clientId]),
  whenEmpty: 'Nobody subscribes.',
  columns: [
    {
      title: 'Subscription',
      sort: 'name',
      kind: 'name',
      cell: ({ name, clientId, durable }) => (durable ? html('a', { href: link('subscription', name, clientId) }, name) : name),
    },
    { title: 'Topic', sort: 'topic', kind: 'text', cell: ({ topic }) => topic },
    { title: 'Client id', sort: 'clientId', kind: 'text', cell: ({ clientId }) => orDash(clientId) },
    { title: 'Durable', sort: 'durable', cell: ({ durable }) => (durable ? 'Yes' : 'No') },
    { title: 'Depth', sort: 'depth', kind: 'number', cell: ({ depth }) => count(depth) },
    { title: 'Held', sort: 'held', kind: 'number', cell: ({ held }) => countOrDash(held) },
    { title: 'Consumers', sort: 'consumers', kind: 'number', cell: ({ consumers }) => count(consumers) },
  ],
};

const DEFINED_SUBSCRIPTIONS = {
  title: 'Subscriptions that feed a queue',
  path: 'defined-subscriptions',
  keyOf: ({ name }) => name,
  whenEmpty: 'No SUB is defined.',
  columns: [
    { title: 'SUB', sort: 'name', kind: 'name', cell: ({ name }) => name },
    { title: 'Topic', sort: 'topic', kind: 'text', cell: ({ topic }) => topic },
    { title: 'Selector', kind: 'text', cell: ({ selector }) => orDash(selector && mono(selector)) },
    { title: 'Queue', sort: 'queue', kind: 'text', cell: ({ queue, queueManager }) => (queueManager ? `${queue} at ${queueManager}` : queue) },
    { title: 'Error', sort: 'error', kind: 'prose', cell: ({ error }) => orDash(error && [tag('refused', 'bad'), ' ', error]) },
  ],
};

export function connectionsPage(_, refreshSoon) {
  const lists = [CONNECTIONS, SUBSCRIPTIONS, DEFINED_SUBSCRIPTIONS].map((kind) => listing(kind, refreshSoon));
  return {
    content: [heading('Connections', 'Who is here, and what they listen to.'), ...lists.map((list) => list.element)],
    refresh: () => Promise.all(lists.map((list) => list.refresh())),
  };
}
