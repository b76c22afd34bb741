// What appears over a page: dialogs, and the outcome of an action.
import { html } from './dom.js';
import { notice } from './parts.js';

/** Opens a modal dialog, which is gone once it is closed. */
export function dialog(title, ...sections) {
  document.querySelector('dialog')?.remove();
  const close = html('button', { onclick: () => element.close() }, 'Close');
  const element = html('dialog', { class: 'card', 'aria-label': title, onclose: () => element.remove() },
    html('header', {}, html('h2', {}, title), close), sections);
  document.body.append(element);
  element.showModal();
  return element;
}

/** Pairs of a name and a value. */
export function pairs(entries) {
  return entries.length > 0 && html('dl', {}, entries.flatMap(([name, value]) => [html('dt', {}, name), html('dd', {}, value)]));
}

export function facts(title, entries) {
  return entries.length > 0 && html('section', {}, html('h2', {}, title), pairs(entries));
}

/** Tells an outcome at the foot of the window, however far the page is scrolled, until it is dismissed. */
export function report(text, tone = 'bad') {
  document.querySelector('.outcome')?.remove();
  const element = html('div', { class: `outcome card ${tone}`, role: 'alert' },
    html('p', {}, text), html('button', { onclick: () => element.remove() }, 'Dismiss'));
  document.body.append(element);
}

/**
 * A form that acts once. Its button stays off until `allow` names it, and while `act` runs.
 * `act` gives the text and tone of its outcome. After an error the form stays, with what was typed,
 * but only a repeatable one can be sent again.
 */
export function actionDialog({ title, content, tone = 'primary', act, repeatable = false }) {
  const problem = notice();
  // The second half of a double click may land on a button that the first half brought up.
  const button = html('button', { class: tone, disabled: true, onclick: (event) => event.detail < 2 }, title);
  const form = html('form', { onsubmit }, content, problem.element, html('div', { class: 'actions' }, button));
  const element = dialog(title, form);
  element.classList.add('question');

  async function onsubmit(event) {
    event.preventDefault();
    if (button.disabled) return;
    button.disabled = true;
    problem.say('Working. Closing this does not stop it.', 'idle');
    try {
      report(...await act());
      element.close();
    } catch (error) {
      (element.isConnected ? problem.say : report)(error.message);
      button.disabled = !repeatable;
    }
  }

  function allow(label) {
    button.textContent = label;
    button.disabled = false;
  }

  return { allow, say: problem.say };
}
