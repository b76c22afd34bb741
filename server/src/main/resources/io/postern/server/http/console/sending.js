// Putting messages on a queue: one that is typed, or those of an exported file.
import { post, upload } from './api.js';
import { actionDialog } from './dialogs.js';
import { html } from './dom.js';
import { count, plural } from './format.js';
import { field } from './parts.js';

export function offerToSend(queue, changed) {
  const text = html('textarea', { rows: 5, autofocus: true, spellcheck: 'false', class: 'mono' });
  const properties = html('textarea', { rows: 2, spellcheck: 'false', class: 'mono', placeholder: 'region=EU' });
  const persistent = html('input', { type: 'checkbox', checked: true });
  actionDialog({
    title: 'Send a message',
    repeatable: true,
    content: [
      html('p', {}, `The consumers of ${queue} will get it like any other.`),
      field('Text', text),
      field('Properties, one NAME=VALUE to a line', properties),
      html('label', {}, persistent, ' Persistent'),
    ],
    async act() {
      const message = { queue, text: text.value, properties: properties.value, persistent: String(persistent.checked) };
      const { id } = await post('send', message).finally(changed);
      return [`Sent ${id}`, 'good'];
    },
  }).allow('Send');
}

export function offerToImport(queue, changed) {
  const file = html('input', { type: 'file', required: true, autofocus: true });
  const again = html('input', { type: 'checkbox' });
  actionDialog({
    title: 'Import messages',
    repeatable: true,
    content: [
      html('p', {}, `Every message in the file will be put on ${queue}, with its id and headers.`),
      field('A file that was exported', file),
      html('label', {}, again, ' Even those that this queue has had from the file before'),
    ],
    async act() {
      const { imported, earlier } = await upload('import', { queue, again: again.checked }, file.files[0]).finally(changed);
      const passed = earlier ? ` An earlier import had put ${count(earlier)}.` : '';
      return [`Imported ${plural(imported, 'message')}.${passed}`, earlier ? 'warn' : 'good'];
    },
  }).allow('Import');
}
