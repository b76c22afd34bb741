// The frame: navigation, and the warnings that stand above every page.
// A page is a function of the names in its address, and of a function that refreshes it soon. It
// gives its content, and may give the functions refresh, which gets the summary, shown and leaving.
import { get, hasKey, logOut } from './api.js';
import { connectionsPage } from './connections.js';
import { deadLettersPage } from './dead-letters.js';
import { html, svg } from './dom.js';
import { compact } from './format.js';
import { inDoubtPage } from './in-doubt.js';
import { loginPage } from './login.js';
import { mqscPage } from './mqsc.js';
import { networkPage } from './network.js';
import { notice } from './parts.js';
import { poll } from './polling.js';
import { queuePage } from './queue.js';
import { queuesPage } from './queues.js';
import { replicasPage, whyNotLeading } from './replicas.js';
import { subscriptionPage } from './subscription.js';
import { tracePage } from './trace.js';
import { triggersPage } from './triggers.js';

const PAGES = new Map([
  ['queues', { title: 'Queues', open: queuesPage, icon: 'M3 6h18M3 12h13M3 18h8' }],
  ['queue', { under: 'queues', open: queuePage }],
  ['dead-letters', { title: 'Dead letters', open: deadLettersPage, icon: 'M3 5h18v14H3zM3 6l9 7 9-7' }],
  ['in-doubt', { title: 'In doubt', open: inDoubtPage, icon: 'M6 3h12M6 21h12M7 3c0 7 10 11 10 18M17 3c0 7-10 11-10 18' }],
  ['trace', { title: 'Trace', open: tracePage, icon: 'M4 10a6 6 0 1 0 12 0 6 6 0 1 0-12 0M15 15l6 6' }],
  ['network', { title: 'Network', open: networkPage, icon: 'M9 3h6v5H9zM2 16h6v5H2zM16 16h6v5h-6zM12 8v4M5 16v-4h14v4' }],
  ['triggers', { title: 'Triggers', open: triggersPage, icon: 'M13 2 4 14h7l-1 8 10-12h-7z' }],
  ['connections', { title: 'Connections', open: connectionsPage, icon: 'M9 2v5M15 2v5M6 7h12v4a6 6 0 0 1-12 0zM12 17v5' }],
  ['subscription', { under: 'connections', open: subscriptionPage }],
  ['replicas', { title: 'Replicas', open: replicasPage, icon: 'M4 4h16v4H4zM4 10h16v4H4zM4 16h16v4H4z' }],
  ['mqsc', { title: 'MQSC', open: mqscPage, icon: 'm4 6 6 6-6 6M13 19h8' }],
]);

/** A name that was typed into the address may hold a bare percent sign. */
function decode(name) {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

function navigation() {
  const links = new Map([...PAGES].filter(([, page]) => page.title).map(([name, { title, icon }]) =>
    [name, html('a', { href: `#${name}`, hidden: name === 'replicas' },
      svg('svg', { viewBox: '0 0 24 24', 'aria-hidden': 'true' }, svg('path', { d: icon })),
      title,
      html('output'))]));
  const badge = (name, number) => { links.get(name).lastChild.textContent = number ? compact(number) : ''; };
  return {
    element: html('nav', {}, [...links.values()]),
    mark: (current) => links.forEach((link, name) => { link.ariaCurrent = name === current ? 'page' : null; }),
    update(summary) {
      badge('dead-letters', summary.deadLetters);
      badge('in-doubt', summary.inDoubt);
      links.get('replicas').hidden = !summary.group;
    },
  };
}

function openConsole() {
  const manager = html('span');
  const user = html('span');
  const nav = navigation();
  const trouble = notice();
  const content = html('div', { class: 'page' });
  let page;
  let polling;
  let opened = false;

  async function refresh(name, shown) {
    const summary = await get('summary');
    document.title = `${summary.name} · Postern`;
    manager.textContent = summary.name;
    user.textContent = summary.mayAct ? summary.user : `${summary.user}, read-only`;
    document.querySelector('.shell').classList.toggle('may-act', summary.mayAct);
    nav.update(summary);
    const following = whyNotLeading(summary.group);
    if (following && !opened) location.hash = '#replicas';
    opened = true;
    if (following && name !== 'replicas') throw new Error(following);
    await shown.refresh?.(summary);
  }

  function tell(why) {
    trouble.say(why);
    content.classList.toggle('stale', Boolean(why));
  }

  function navigate() {
    const [asked, ...names] = location.hash.slice(1).split('/');
    const name = PAGES.has(asked) ? asked : 'queues';
    const { under = name, open } = PAGES.get(name);
    polling?.stop();
    page?.leaving?.();
    polling = poll(() => refresh(name, page), tell);
    page = open(names.map(decode), polling.soon);
    nav.mark(under);
    document.querySelector('dialog')?.close();
    document.querySelector('.outcome')?.remove();
    content.replaceChildren(...page.content);
    window.scrollTo(0, 0);
    page.shown?.();
    polling.soon();
  }

  document.body.replaceChildren(html('div', { class: 'shell' },
    html('aside', {}, html('div', { class: 'rail' },
      html('div', { class: 'brand' },
        html('img', { src: '/logo.svg', alt: '' }),
        html('div', {}, html('strong', {}, 'Postern'), manager)),
      nav.element,
      html('footer', {}, user, html('button', { onclick: logOut }, 'Log out')))),
    html('main', {}, trouble.element, content)));
  window.onhashchange = navigate;
  document.onvisibilitychange = () => document.hidden || polling.soon();
  navigate();
}

if (hasKey()) {
  openConsole();
} else {
  document.body.replaceChildren(loginPage(openConsole));
}
