// Prepared XA branches, and deciding one in place of its transaction manager.
import { post } from './api.js';
import { actionDialog, dialog, facts } from './dialogs.js';
import { html } from './dom.js';
import { count, plural } from './format.js';
import { listing } from './listing.js';
import { countOrDash, dim, heading, moment, mono, orDash, pill } from './parts.js';

const RISK = 'If its transaction manager decides otherwise, the other resources of the transaction will disagree.';

const DECISIONS = {
  COMMIT: {
    verb: 'Commit',
    done: 'Committed',
    effect: ({ puts, gets }) =>
      `${plural(puts, 'message')} that it sent will be delivered, and ${count(gets)} that it received will be removed for good. ${RISK}`,
  },
  BACKOUT: {
    verb: 'Back out',
    done: 'Backed out',
    effect: ({ puts, gets }) =>
      `${plural(puts, 'message')} that it sent will be discarded, and ${count(gets)} that it received will be delivered again. ${RISK}`,
  },
  FORGET: {
    verb: 'Forget',
    done: 'Forgot',
    effect: () => 'No message is touched. Its transaction manager can then no longer learn what was decided.',
  },
};

function decide(branch, action, changed) {
  const { verb, done, effect } = DECISIONS[action];
  actionDialog({
    title: `${verb} this branch`,
    tone: 'danger',
    content: [mono(branch.id), html('p', {}, effect(branch))],
    async act() {
      await post('resolve', { id: branch.id, action }).finally(changed);
      return [`${done} ${branch.id}`, 'good'];
    },
  }).allow(verb);
}

function show({ id, puts, gets, messages }) {
  const some = messages.length < puts + gets ? `The first ${count(messages.length)} of its ${count(puts + gets)}` : 'Its';
  dialog(id, facts(`${some} messages`, messages.map((message) =>
    [`${message.put ? 'Sent to' : 'Received from'} ${message.queue}`, mono(message.id)])));
}

const branches = (changed) => ({
  title: 'Branches',
  path: 'branches',
  keyOf: ({ id }) => id,
  whenEmpty: 'Nothing is in doubt.',
  columns: [
    { title: 'Branch', kind: 'name', cell: ({ id }) => mono(id) },
    { title: 'State', sort: 'state', cell: ({ state }) => pill(state) },
    { title: 'Prepared', sort: 'preparedAt', cell: ({ preparedAtMs }) => moment(preparedAtMs) },
    {
      title: 'By',
      sort: 'application',
      kind: 'text',
      cell: ({ owner }) => [html('div', {}, owner.application), ' ', dim([owner.user, owner.address].filter(Boolean).join(', '))],
    },
    { title: 'Queues', kind: 'text', cell: ({ queues }) => orDash(queues.join(', ')) },
    { title: 'Puts', sort: 'puts', kind: 'number', cell: ({ puts }) => countOrDash(puts) },
    { title: 'Gets', sort: 'gets', kind: 'number', cell: ({ gets }) => countOrDash(gets) },
    {
      title: '',
      kind: 'buttons',
      cell: (branch) => [
        branch.messages.length > 0 && html('button', { onclick: () => show(branch) }, 'View'),
        ...(branch.state === 'PREPARED' ? ['COMMIT', 'BACKOUT'] : ['FORGET']).map((action) => html('button',
          { class: 'action', 'data-key': action, onclick: () => decide(branch, action, changed) }, `${DECISIONS[action].verb}…`)),
      ],
    },
  ],
});

export function inDoubtPage(_, refreshSoon) {
  const { element, refresh } = listing(branches(refreshSoon), refreshSoon);
  return {
    content: [heading('In doubt', 'Prepared XA branches. Their messages wait until the transaction manager decides.'), element],
    refresh,
  };
}
