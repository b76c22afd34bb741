// Acting on selected messages. A delete, move or replay counts first, asks, and touches only what it counted.
import { download, post, search } from './api.js';
import { actionDialog, dialog, pairs, report } from './dialogs.js';
import { html } from './dom.js';
import { count, plural, words } from './format.js';
import { field, mono } from './parts.js';

const ACTIONS = {
  delete: { verb: 'Delete', done: 'Deleted', effect: 'will be deleted for good.', tone: 'danger' },
  move: { verb: 'Move', done: 'Moved', effect: 'will be moved to' },
  replay: { verb: 'Replay', done: 'Replayed', effect: 'will be sent to the original destination.' },
};

const causes = (left, verb) => Object.entries(left).map(([cause, number]) => `${count(number)} ${verb}: ${cause}`);

function conditions({ selector, search: text, state, keys }) {
  const rows = keys ? [] : [['Selector', selector], ['Body contains', text], ['State', state && words(state)]];
  return pairs(rows.filter(([, value]) => value).map(([name, value]) => [name, mono(value)]));
}

function confirm(action, selection, changed) {
  const { verb, done, effect, tone } = ACTIONS[action];
  const sentence = html('p', {}, 'Counting…');
  let counted;
  const question = actionDialog({
    title: verb,
    tone,
    content: [sentence, conditions(selection)],
    async act() {
      const request = { ...selection, action, upTo: counted.upTo, limit: String(counted.done) };
      const result = await post('apply', request).finally(changed);
      // An action that reaches its limit looks no further, so only the count has seen all that stay.
      const left = causes(result.done === counted.done ? counted.left : result.left, 'stayed');
      const gone = left.length === 0 && result.done < counted.done ? ['The rest had left already.'] : [];
      return [[`${done} ${plural(result.done, 'message')}.`, ...left, ...gone].join('\n'), left.length ? 'warn' : 'good'];
    },
  });
  search('count', { ...selection, action }).then((result) => {
    counted = result;
    const number = plural(result.done, 'message');
    const place = ` on ${selection.queue ?? selection.subscription} `;
    sentence.replaceChildren(html('strong', {}, result.done ? number : 'No message'), place,
      selection.target ? `${effect} ${selection.target}.` : effect);
    question.say(causes(result.left, 'will stay').join('\n'), 'warn');
    if (result.done > 0) question.allow(`${verb} ${number}`);
  }, (error) => {
    sentence.remove();
    question.say(error.message);
  });
}

function askForTarget(selection, changed) {
  const target = html('input', { required: true, autofocus: true, autocapitalize: 'off', spellcheck: 'false' });
  const onsubmit = (event) => {
    event.preventDefault();
    confirm('move', { ...selection, target: target.value.trim() }, changed);
  };
  dialog('Move', html('form', { onsubmit },
    field('To the queue', target),
    html('div', { class: 'actions' }, html('button', { class: 'primary' }, 'Next')))).classList.add('question');
}

/** The action is delete, move or replay. */
export function offer(action, selection, changed) {
  if (action === 'move') askForTarget(selection, changed);
  else confirm(action, selection, changed);
}

let exporting = false;

export async function exportMessages(selection) {
  if (exporting) return;
  exporting = true;
  report('Exporting…', 'idle');
  try {
    const { exported, left } = await download('export', selection, `${selection.queue ?? selection.subscription}.export`);
    const lacking = causes(left, 'left out');
    report([`Exported ${plural(exported, 'message')}.`, ...lacking].join('\n'), lacking.length ? 'warn' : 'good');
  } catch (error) {
    report(error.message);
  }
  exporting = false;
}
