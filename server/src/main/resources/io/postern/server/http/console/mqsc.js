// The MQSC prompt. Its transcript and history last until the page is loaded again.
import { NoAnswer, post } from './api.js';
import { html } from './dom.js';
import { heading } from './parts.js';

const EXAMPLES = ['DISPLAY QMGR', 'DISPLAY QSTATUS(*)', 'DISPLAY CHSTATUS(*)'];
const WAITING = 'Waiting for the answer…';
const NOT_RUN = 'Nothing was run.';
const SUPERSEDED = 'Nothing was run, since another command followed before this was confirmed.';

/** A line's end that continues the command, with any comments and blank lines that follow. */
const CONTINUATION = /(?:\+[ \t]*\n(?:\*.*\n|[ \t]*\n)*[ \t]*|-[ \t]*\n(?:\*.*\n|[ \t]*\n)*)/g;

/** A secret's keyword, and its value in parentheses or, if that is malformed, the rest of the line. */
const SECRET = /(?<![\w.])(\w*(?:PASSW(?:OR)?D|PWD|HASH|INITKEY|SSLCRYP)\w*)(?:[ \t]*\([ \t]*(?:'(?:[^'\n]|'')*'|[^'()\s]*)[ \t]*\)(?=[\s;]|$)|[ \t]*[('=:].*|[ \t]+\S.*)/gi;

const transcript = html('div', { role: 'log', tabindex: 0 });
const history = [];

/** An element forgets its scroll position when it leaves the document. */
let scrolledTo = 0;

/** Commands run in the order in which they were typed. */
let earlier = Promise.resolve();

/** Cancels the question that is open, if there is one. */
let supersede = () => {};

function withoutSecrets(script) {
  const joined = script.replaceAll(CONTINUATION, '');
  const masked = joined.replaceAll(SECRET, '$1(********)');
  return masked === joined ? script : masked;
}

function scrollToEnd() {
  transcript.scrollTop = transcript.scrollHeight;
}

/** Follows new text, unless its reader has scrolled back. */
function print(answer, text, kind, ...more) {
  const atEnd = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 4;
  answer.replaceChildren(text, ...more);
  answer.className = kind;
  if (atEnd) scrollToEnd();
}

/** Asks under the command, and promises why it is not to run, or nothing. Only the last command may ask. */
function ask(answer, counts) {
  if (!transcript.lastChild.contains(answer)) return SUPERSEDED;
  return new Promise((decide) => {
    supersede = () => decide(SUPERSEDED);
    print(answer, `${counts}\nThat is the count now. More may arrive, or be put there by this script.`, 'asking',
      html('span', { class: 'actions' },
        html('button', { onclick: () => decide(NOT_RUN) }, 'Cancel'),
        // The second half of a double click may land on a button that the first half brought up.
        html('button', { class: 'danger', onclick: (event) => event.detail < 2 && decide('') }, 'Run it')));
  });
}

async function execute(script, answer) {
  const { text: counts } = await post('mqsc-preview', { script }).catch((error) => {
    throw error instanceof NoAnswer ? new Error(`The queue manager did not answer. ${NOT_RUN}`) : error;
  });
  const whyNot = counts && await ask(answer, counts);
  if (whyNot) return print(answer, `${counts}\n${whyNot}`, 'asking');
  print(answer, WAITING, 'waiting');
  const { text, failures } = await post('mqsc', { script });
  print(answer, text, failures > 0 ? 'failed' : '');
}

function run(script) {
  supersede();
  const shown = withoutSecrets(script);
  // A masked command is not recalled, since it would set the password to asterisks.
  if (shown === script) history.push(script);
  const answer = html('pre', { class: 'waiting' }, WAITING);
  transcript.append(html('article', {}, html('pre', { class: 'typed' }, `› ${shown}`), answer));
  scrollToEnd();
  earlier = earlier.then(() => execute(script, answer)).catch((error) => print(answer, error.message, 'failed'));
}

export function mqscPage() {
  let back = 0;
  const input = html('textarea', {
    rows: 1, spellcheck: 'false', autocapitalize: 'off', 'aria-label': 'MQSC', placeholder: 'HELP', onkeydown,
  });
  const form = html('form', { onsubmit }, input, html('button', { class: 'primary' }, 'Run'));

  function onsubmit(event) {
    event.preventDefault();
    if (input.value.trim()) run(input.value);
    input.value = '';
    back = 0;
  }

  function onkeydown(event) {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) {
      onsubmit(event);
    } else if (step && input.value === (back ? history.at(-back) : '')) {
      event.preventDefault();
      back = Math.max(0, Math.min(history.length, back + step));
      input.value = back ? history.at(-back) : '';
    }
  }

  const examples = EXAMPLES.map((script) => html('button', { class: 'mono', onclick: () => run(script) }, script));
  return {
    content: [
      heading('MQSC', 'Enter runs, Shift+Enter adds a line, and ↑ recalls.', ...examples),
      html('div', { class: 'card terminal' }, transcript, form),
    ],
    shown() {
      transcript.scrollTop = scrolledTo;
      input.focus({ preventScroll: true });
    },
    leaving() {
      scrolledTo = transcript.scrollTop;
    },
  };
}
