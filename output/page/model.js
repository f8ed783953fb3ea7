// The facts that page.cpp wrote, joined up, and the words for them.

const byId = id => document.getElementById(id);
const {about, nodes, links, causes, findings, advice} = JSON.parse(byId('data').textContent);

// Every element is made here, and a string becomes a text node. So no name can ever be markup.
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child || child === 0) element.append(child);
  return element;
}
const html = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
function fill(element, ...children) {
  element.replaceChildren();
  dress(element, {}, children);
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
const most = (items, valueOf) => items.reduce((best, item) => Math.max(best, valueOf(item)), 0);
const count = number => number.toLocaleString('en');
const plural = (number, one, many = one + 's') => `${count(number)} ${number === 1 ? one : many}`;

// From the calmest to the most urgent. What was not checked ranks above what was found well.
const HEALTH = ['ok', 'unchecked', 'note', 'warning', 'unknown', 'critical'];
const HEALTH_WORDS = {ok: 'no finding', unchecked: 'not fully checked', warning: 'warning', unknown: 'unknown', critical: 'critical'};
const rankOf = health => HEALTH.indexOf(health);
const isFault = health => rankOf(health) >= rankOf('warning');
const worstOf = healths => HEALTH[most(healths, rankOf)];

const portKey = ([node, port]) => node * 256 + port;
const linkAt = new Map();
nodes.forEach((node, index) => Object.assign(node, {index, links: [], findings: []}));
links.forEach((link, index) => {
  const ends = [link.a, link.b].filter(Boolean);
  Object.assign(link, {index, findings: [], ends: ends.map(([node, port]) => ({node: nodes[node], port}))});
  for (const end of ends) linkAt.set(portKey(end), link);
  for (const node of nodesOf(link)) node.links.push(link);
});
for (const finding of [...causes, ...findings]) {
  finding.links = [...new Set(finding.at.map(end => linkAt.get(portKey(end))).filter(Boolean))];
  finding.nodes = [...new Set(finding.at.map(([node]) => nodes[node]))];
}
for (const finding of findings) for (const item of [...finding.links, ...finding.nodes]) item.findings.push(finding);

function nodesOf(link) { return [...new Set(link.ends.map(end => end.node))]; }
const isSwitch = node => node.tier > 0;
const nearEnd = (link, node) => link.ends.find(end => end.node === node);
const farEnd = (link, node) => link.ends.find(end => end !== nearEnd(link, node));
const labelText = ({node, port}) => node.labels && node.labels[port] ? ` [${node.labels[port]}]` : '';
const endText = end => `${end.node.name}/${end.port}${labelText(end)}`;
const linkText = link => link.ends.map(endText).join(' \u2194 ');
const modeText = link => link.state ? `${link.mode}, ${link.state}` : link.mode;
const loadText = link => link.percent === undefined ? undefined : `${link.percent.toFixed(1)}%`;
const errorsText = link => link.errors === undefined ? undefined : count(link.errors) + (link.or_more ? ' or more' : '');
const sentenceOf = finding => finding.place ? `${finding.place}: ${finding.message}` : finding.message;
const hasLoad = links.some(link => link.percent !== undefined);

const highestTier = most(nodes, node => node.tier);
const tierName = tier => ['adapter', 'leaf', 'spine', 'core'][tier] ?? `tier ${tier}`;
const roleOf = node => node.is_engine ? 'aggregation node' : tierName(node.tier);

function uptimeText(seconds) {
  if (seconds === undefined) return undefined;
  const [size, unit] = [[86400, 'day'], [3600, 'hour'], [60, 'minute']].find(([length]) => seconds >= 2 * length) ?? [1, 'second'];
  return plural(Math.floor(seconds / size), unit);
}

// A whole name wins over a part, so that gpu1 does not bring up gpu10 to gpu19.
function findNodes(query) {
  const text = query.trim().toLowerCase();
  const exact = nodes.filter(node => {
    const name = node.name.toLowerCase();
    return [name, name.split(' ')[0], name.split(/[ .]/)[0], `lid ${node.lid}`].includes(text);
  });
  if (exact.length > 0) return exact;
  const digits = text.replace(/^0x|:/g, '');
  const isGuid = /^[0-9a-f]{6,}$/.test(digits);
  const words = text.split(/\s+/);
  const hasLid = node => String(node.lid) === text;
  const fits = node => words.every(word => node.name.toLowerCase().includes(word)) || (isGuid && node.guid?.includes(digits));
  return [...nodes.filter(hasLid), ...nodes.filter(node => !hasLid(node) && fits(node))];
}

