// The frame: navigation, and the clock that refreshes the open page.
// A page is a function that gives its content and a refresh function.
import { get, hasKey, logOut } from './api.js';
import { connectionsPage } from './connections.js';
import { deadLettersPage } from './dead-letters.js';
import { html, svg } from './dom.js';
import { compact } from './format.js';
import { loginPage } from './login.js';
import { mqscPage } from './mqsc.js';
import { networkPage } from './network.js';
import { notice } from './parts.js';
import { queuePage } from './queue.js';
import { queuesPage } from './queues.js';
import { replicasPage, whyNotLeading } from './replicas.js';
import { triggersPage } from './triggers.js';

const REFRESH_MS = 2000;

const PAGES = new Map([
  ['queues', { title: 'Queues', open: queuesPage, icon: 'M3 6h18M3 12h13M3 18h8' }],
  ['queue', { under: 'queues', open: queuePage }],
  ['dead-letters', { title: 'Dead letters', open: deadLettersPage, icon: 'M3 5h18v14H3zM3 6l9 7 9-7' }],
  ['network', { title: 'Network', open: networkPage, icon: 'M9 3h6v5H9zM2 16h6v5H2zM16 16h6v5h-6zM12 8v4M5 16v-4h14v4' }],
  ['triggers', { title: 'Triggers', open: triggersPage, icon: 'M13 2 4 14h7l-1 8 10-12h-7z' }],
  ['connections', { title: 'Connections', open: connectionsPage, icon: 'M9 2v5M15 2v5M6 7h12v4a6 6 0 0 1-12 0zM12 17v5' }],
  ['replicas', { title: 'Replicas', open: replicasPage, icon: 'M4 4h16v4H4zM4 10h16v4H4zM4 16h16v4H4z' }],
  ['mqsc', { title: 'MQSC', open: mqscPage, icon: 'm4 6 6 6-6 6M13 19h8' }],
]);

function openConsole() {
  const manager = html('span');
  const user = html('span');
  const deadLetters = html('output');
  const trouble = notice();
  const content = html('div', { class: 'page' });
  const links = [...PAGES].filter(([, page]) => page.title).map(([name, { title, icon }]) =>
    html('a', { href: `#${name}` },
      svg('svg', { viewBox: '0 0 24 24', 'aria-hidden': 'true' }, svg('path', { d: icon })),
      title,
      name === 'dead-letters' && deadLetters));
  let page;
  let opened = false;

  async function refresh() {
    try {
      const summary = await get('summary');
      document.title = `${summary.name} · Postern`;
      manager.textContent = summary.name;
      user.textContent = summary.user;
      deadLetters.textContent = summary.deadLetters ? compact(summary.deadLetters) : '';
      const replicas = links.find((link) => link.hash === '#replicas');
      replicas.style.display = summary.group ? '' : 'none';
      const following = whyNotLeading(summary.group);
      if (following && !opened) location.hash = replicas.hash;
      opened = true;
      if (!following || replicas.ariaCurrent) await page.refresh?.();
      trouble.say(following, 'warn');
    } catch (error) {
      trouble.say(error.message);
    }
  }

  function navigate() {
    const [asked, argument = ''] = location.hash.slice(1).split('/');
    const name = PAGES.has(asked) ? asked : 'queues';
    const { under = name, open } = PAGES.get(name);
    links.forEach((link) => { link.ariaCurrent = link.hash === `#${under}` ? 'page' : null; });
    page = open(decodeURIComponent(argument), refresh);
    document.querySelector('dialog')?.close();
    content.replaceChildren(...page.content);
    content.querySelector('[autofocus]')?.focus();
    refresh();
  }

  async function tick() {
    if (!document.hidden) await refresh();
    setTimeout(tick, REFRESH_MS);
  }

  document.body.replaceChildren(html('div', { class: 'shell' },
    html('aside', {}, html('div', { class: 'rail' },
      html('div', { class: 'brand' },
        html('img', { src: '/logo.svg', alt: '' }),
        html('div', {}, html('strong', {}, 'Postern'), manager)),
      html('nav', {}, links),
      html('footer', {}, user, html('button', { onclick: logOut }, 'Log out')))),
    html('main', {}, trouble.element, content)));
  window.onhashchange = navigate;
  setTimeout(tick, REFRESH_MS);
  navigate();
}

if (hasKey()) {
  openConsole();
} else {
  document.body.replaceChildren(loginPage(openConsole));
}
