// Where messages went, on the queues whose trace is on.
import { post } from './api.js';
import { report } from './dialogs.js';
import { html } from './dom.js';
import { preciseTime, words } from './format.js';
import { listing } from './listing.js';
import { dim, heading, link, mono, orDash, queueLink } from './parts.js';

const COLUMNS = [
  { title: 'When', sort: 'at', cell: ({ atMs }) => html('time', {}, preciseTime(atMs)) },
  { title: 'Event', sort: 'kind', cell: ({ kind }) => html('strong', {}, words(kind)) },
  { title: 'Queue', sort: 'queue', kind: 'text', cell: ({ queue }) => queueLink(queue) },
  {
    title: 'Message',
    sort: 'message',
    kind: 'prose',
    cell: ({ messageId, correlationId }) =>
      [html('a', { href: link('trace', messageId) }, mono(messageId)), html('div', {}, dim(correlationId))],
  },
  {
    title: 'By',
    kind: 'text',
    cell: ({ actor }) => orDash([actor.application || actor.channel, actor.user, actor.address].filter(Boolean).join(', ')),
  },
  { title: 'Detail', kind: 'text', cell: ({ detail }) => orDash(detail) },
];

/** The button that switches a queue's trace, given whether it is on now. */
export function traceSwitch(queue, traced, changed) {
  const onclick = (event) => event.detail < 2 && post('trace', { queue, on: String(!traced) }).finally(changed).then(
    () => report(`The trace of ${queue} is ${traced ? 'off' : 'on. Its events appear under Trace'}.`, 'good'),
    (error) => report(error.message));
  return html('button', { class: 'action', onclick }, traced ? 'Stop tracing' : 'Start tracing');
}

export function tracePage([id = ''], refreshSoon) {
  const input = html('input', {
    type: 'search', value: id, 'aria-label': 'Message or correlation id', placeholder: 'Message or correlation id', autocapitalize: 'off',
  });
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = link('trace', input.value.trim());
  };
  const events = listing({
    title: id ? 'Its events, oldest first' : 'The latest events',
    path: 'trace',
    query: { id },
    columns: COLUMNS,
    whenEmpty: `${id ? 'No event has this id' : 'There are no events'}. Start tracing on a queue's page.`,
  }, refreshSoon);
  return {
    content: [
      heading('Trace', 'Where a message went, on the queues that are traced.',
        html('form', { class: 'actions lookup', onsubmit }, input, html('button', {}, 'Find'))),
      events.element,
    ],
    refresh: events.refresh,
  };
}
