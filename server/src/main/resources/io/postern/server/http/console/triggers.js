// The queues that start programs, and why each is not firing now.
import { count, time, words } from './format.js';
import { listing } from './listing.js';
import { dim, heading, orDash, pill, queueLink } from './parts.js';

const MEANINGS = {
  ARMED: () => 'Waits for messages.',
  STARTING: () => 'Its program has not opened the queue yet.',
  SERVED: () => 'A program has the queue open.',
  BACKING_OFF: ({ failures }) => `${count(failures)} starts came to nothing. It will try again.`,
  NO_MONITOR: ({ initiationQueue }) => `Start a trigger monitor on ${initiationQueue}.`,
  UNUSABLE: () => 'Check its PROCESS, INITQ and GET.',
};

const COLUMNS = [
  ['Queue', (trigger) => queueLink(trigger.queue)],
  ['Type', (trigger) => words(trigger.type)],
  ['Process', (trigger) => orDash(trigger.process)],
  ['State', (trigger) => pill(trigger.state)],
  ['', (trigger) => dim(MEANINGS[trigger.state](trigger)), 'prose'],
  ['Depth', (trigger) => count(trigger.depth), 'number'],
  ['Fired', (trigger) => count(trigger.fired), 'number'],
  ['Last fired', (trigger) => orDash(trigger.firedAtMs && time(trigger.firedAtMs))],
];

export function triggersPage(_, refreshSoon) {
  const { element, refresh } = listing('Triggered queues', 'triggers', COLUMNS, 'No queue has TRIGGER.', refreshSoon);
  return { content: [heading('Triggers', 'Queues that start a program when work arrives.'), element], refresh };
}
