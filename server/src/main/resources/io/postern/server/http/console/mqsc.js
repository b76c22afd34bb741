// The MQSC prompt. Its transcript and history last until the page is loaded again.
import { post } from './api.js';
import { html } from './dom.js';
import { heading } from './parts.js';

const EXAMPLES = ['DISPLAY QMGR', 'DISPLAY QSTATUS(*)', 'DISPLAY CHSTATUS(*)'];

const transcript = html('div', { role: 'log' });
const typed = [];

function print(text, kind) {
  transcript.append(html('pre', { class: kind }, text));
  transcript.scrollTop = transcript.scrollHeight;
}

async function run(script) {
  typed.push(script);
  print(`› ${script}`, 'typed');
  try {
    const { text, failures } = await post('mqsc', { script });
    print(text, failures > 0 && 'failed');
  } catch (error) {
    print(error.message, 'failed');
  }
}

export function mqscPage() {
  let back = 0;
  const input = html('textarea', {
    rows: 1, autofocus: true, spellcheck: 'false', 'aria-label': 'MQSC', placeholder: 'DEFINE QLOCAL(ORDERS)', onkeydown,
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
    } else if (step && input.value === (back ? typed.at(-back) : '')) {
      event.preventDefault();
      back = Math.max(0, Math.min(typed.length, back + step));
      input.value = back ? typed.at(-back) : '';
    }
  }

  const examples = EXAMPLES.map((script) => html('button', { class: 'mono', onclick: () => run(script) }, script));
  return {
    content: [
      heading('MQSC', 'Enter runs, Shift+Enter adds a line, and ↑ recalls.', ...examples),
      html('div', { class: 'card terminal' }, transcript, form),
    ],
  };
}
