// Numbers, times and states as people read them.

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export const count = (number) => whole.format(number);
export const compact = (number) => short.format(number);
export const rate = (perSecond) => (perSecond > 0 && perSecond < 10 ? perSecond.toFixed(1) : count(perSecond));
export const preciseTime = (when) => new Date(when).toISOString().replace('T', ' ').replace('Z', ' UTC');
export const time = (when) => preciseTime(when).replace(/\.\d+/, '');
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
export const words = (constant) => constant[0] + constant.slice(1).toLowerCase().replaceAll('_', ' ');

const UNITS = [['d', 86400], ['h', 3600], ['min', 60], ['s', 1]];

/** In its largest unit, and the next unless that is zero. */
export function age(ms) {
  const seconds = Math.floor(ms / 1000);
  const at = UNITS.findIndex(([, size]) => seconds >= size);
  if (at < 0) return '< 1 s';
  const [[unit, size], [lesserUnit, lesserSize] = []] = UNITS.slice(at);
  const rest = Math.floor((seconds % size) / lesserSize);
  return `${Math.floor(seconds / size)} ${unit}${rest ? ` ${rest} ${lesserUnit}` : ''}`;
}

export function bytes(size) {
  if (size < 1024) return `${size} B`;
  return size < 1 << 20 ? `${(size / 1024).toFixed(1)} KB` : `${(size / (1 << 20)).toFixed(1)} MB`;
}
