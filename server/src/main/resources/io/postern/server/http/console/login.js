// The login form.
import { logIn, takeWhyEnded } from './api.js';
import { html } from './dom.js';
import { field, mono, notice } from './parts.js';

export function loginPage(done) {
  const user = html('input', { name: 'user', autocomplete: 'username', placeholder: 'Empty for the token' });
  const password = html('input', {
    name: 'password', type: 'password', autocomplete: 'current-password', required: true, autofocus: true,
  });
  const button = html('button', { class: 'primary' }, 'Log in');
  const outcome = notice();
  outcome.say(takeWhyEnded(), 'warn');

  function onsubmit(event) {
    event.preventDefault();
    button.disabled = true;
    logIn(user.value.trim(), password.value).then(done, (error) => {
      outcome.say(error.message);
      button.disabled = false;
    });
  }

  return html('div', { class: 'gate' },
    html('form', { class: 'card', onsubmit },
      html('img', { src: '/logo.svg', alt: '' }),
      html('div', {},
        html('h1', {}, 'Postern'),
        html('p', { class: 'dim' }, 'Log in as a user, or paste ', mono('admin.token'), ' from the data folder.')),
      field('User', user),
      field('Password or token', password),
      outcome.element,
      button));
}
