// The login form.
import { logIn } from './api.js';
import { html } from './dom.js';
import { mono, notice } from './parts.js';

export function loginPage(done) {
  const user = html('input', { name: 'user', autocomplete: 'username', placeholder: 'Empty for the token' });
  const password = html('input', {
    name: 'password', type: 'password', autocomplete: 'current-password', required: true, autofocus: true,
  });
  const outcome = notice();
  const onsubmit = (event) => {
    event.preventDefault();
    logIn(user.value.trim(), password.value).then(done, (error) => outcome.say(error.message));
  };
  return html('div', { class: 'gate' },
    html('form', { class: 'card', onsubmit },
      html('img', { src: '/logo.svg', alt: '' }),
      html('div', {},
        html('h1', {}, 'Postern'),
        html('p', { class: 'dim' },
          'Log in as an administrator, or paste ', mono('admin.token'), ' from the data folder.')),
      html('label', {}, 'User', user),
      html('label', {}, 'Password or token', password),
      outcome.element,
      html('button', { class: 'primary' }, 'Log in')));
}
