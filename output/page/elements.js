// What every other script builds on: the facts, the making of elements, and words for numbers and health.

const byId = id => document.getElementById(id);
const facts = JSON.parse(byId('data').textContent);

// Every element is made here, and a string becomes a text node. So no name can ever be markup.
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}
const html = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
function fill(element, ...children) {
  element.replaceChildren();
  dress(element, {}, children);
}

// It acts as a button. The text of a real one cannot be selected, and so not copied.
function control(tag, attributes, action, ...children) {
  const element = html(tag, {
    ...attributes, role: 'button', tabindex: 0,
    click: () => (getSelection().isCollapsed || !getSelection().containsNode(element, true)) && action(),
    keydown: event => {
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      action();
    },
  }, children);
  return element;
}
const jump = (text, action) => control('span', {class: 'jump'}, action, text);
const hint = (...children) => html('p', {class: 'hint'}, children);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
const unique = items => [...new Set(items)];
const most = (items, valueOf) => items.reduce((best, item) => Math.max(best, valueOf(item)), 0);
const count = number => number.toLocaleString('en');
const plural = (number, one, many = one + 's') => `${count(number)} ${number === 1 ? one : many}`;

function shortened(text, letters) {
  if (text.length <= letters) return text;
  const head = Math.floor((letters - 1) / 2);
  return text.slice(0, head) + '\u2026' + text.slice(head + 1 - letters);
}

// From the calmest to the most urgent. What was not checked ranks above what was found well.
const HEALTH = ['ok', 'unchecked', 'note', 'warning', 'unknown', 'critical'];
const HEALTH_WORDS = {ok: 'no finding', unchecked: 'not fully checked', note: 'known fault', warning: 'warning', unknown: 'unknown', critical: 'critical'};
const rankOf = health => HEALTH.indexOf(health);
const isFault = health => rankOf(health) >= rankOf('warning');
const worstOf = healths => HEALTH[most(healths, rankOf)];
const mark = (health, words = HEALTH_WORDS[health]) => html('span', {class: `mark ${health}`}, words);

