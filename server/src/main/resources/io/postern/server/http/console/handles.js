// Who has a queue or a subscription open.
import { count } from './format.js';
import { listing } from './listing.js';
import { countOrDash, dim, mono, orDash, tag } from './parts.js';

const ACCESS = { INPUT_SHARED: 'Consumes', INPUT_EXCLUSIVE: 'Consumes alone', BROWSE: 'Browses', OUTPUT: 'Sends' };

const COLUMNS = [
  { title: 'Application', sort: 'application', kind: 'name', cell: ({ actor }) => orDash(actor.application || actor.channel) },
  { title: 'User', sort: 'user', kind: 'text', cell: ({ actor }) => actor.user || dim('anonymous') },
  { title: 'From', sort: 'address', kind: 'text', cell: ({ actor }) => orDash(actor.address) },
  {
    title: 'Use',
    sort: 'access',
    kind: 'text',
    cell: ({ access, inTransaction }) => [ACCESS[access], ' ', inTransaction && tag('uncommitted', 'warn')],
  },
  { title: 'Selector', kind: 'text', cell: ({ selector }) => orDash(selector && mono(selector)) },
  { title: 'Messages', sort: 'messages', kind: 'number', cell: ({ messages }) => count(messages) },
  { title: 'Holds', sort: 'held', kind: 'number', cell: ({ held }) => countOrDash(held) },
];

export const handlesOf = (query, refreshSoon) => listing({
  title: 'Who has it open', path: 'handles', query, columns: COLUMNS, whenEmpty: 'Nobody has it open.',
}, refreshSoon);
