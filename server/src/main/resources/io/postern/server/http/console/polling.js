// Refreshes a page, one request after another, and notices when the answers stop.
import { NoAnswer } from './api.js';
import { time } from './format.js';

const REFRESH_MS = 2000;
const PATIENCE_MS = 5000;
const SILENCE = 'The queue manager is not answering.';

/**
 * Calls `refresh` now and then every two seconds, until it is stopped. After each, `tell` gets why
 * the page is out of date, which is empty if it is not.
 */
export function poll(refresh, tell) {
  let answeredAt;
  let next;
  let running = false;
  let wanted = false;
  let stopped = false;

  const say = (trouble) => stopped || tell(trouble);
  const fail = (why) => say(answeredAt ? `${why}\nThis page is as it was at ${time(answeredAt)}.` : why);

  async function soon() {
    wanted = true;
    if (running || stopped) return;
    clearTimeout(next);
    [running, wanted] = [true, false];
    const impatience = setTimeout(() => fail(SILENCE), PATIENCE_MS);
    try {
      await refresh();
      answeredAt = Date.now();
      say('');
    } catch (error) {
      fail(error instanceof NoAnswer ? SILENCE : error.message);
    }
    clearTimeout(impatience);
    running = false;
    next = setTimeout(() => document.hidden || soon(), wanted ? 0 : REFRESH_MS);
  }

  return { soon, stop: () => { stopped = true; } };
}
