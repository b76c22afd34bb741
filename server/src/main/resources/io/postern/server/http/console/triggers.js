// The queues that start programs, and why each is not firing now.
import { count, words } from './format.js';
import { listing } from './listing.js';
import { dim, heading, moment, orDash, pill, queueLink } from './parts.js';

/** Every other state comes with its cause. */
const MEANINGS = { ARMED: 'It waits for messages.', SERVED: 'A program has the queue open.' };

const TRIGGERS = {
  title: 'Triggered queues',
  path: 'triggers',
  keyOf: ({ queue }) => queue,
  whenEmpty: 'No queue has TRIGGER.',
  columns: [
    { title: 'Queue', sort: 'queue', kind: 'name', cell: ({ queue }) => queueLink(queue) },
    { title: 'Type', sort: 'type', cell: ({ type }) => words(type) },
    { title: 'Process', sort: 'process', kind: 'text', cell: ({ process }) => orDash(process) },
    { title: 'State', sort: 'state', cell: ({ state }) => pill(state) },
    { title: 'Why', kind: 'prose', cell: ({ state, cause }) => cause || dim(MEANINGS[state]) },
    { title: 'Depth', sort: 'depth', kind: 'number', cell: ({ depth }) => count(depth) },
    { title: 'Fired', sort: 'fired', kind: 'number', cell: ({ fired }) => count(fired) },
    { title: 'Last fired', sort: 'firedAt', cell: ({ firedAtMs }) => moment(firedAtMs) },
  ],
};

export function triggersPage(_, refreshSoon) {
  const { element, refresh } = listing(TRIGGERS, refreshSoon);
  return { content: [heading('Triggers', 'Queues that start a program when work arrives.'), element], refresh };
}
