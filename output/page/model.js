// The facts of the fabric that page.cpp wrote, joined up, and the words for them.

const {about = {findings: 0}, nodes = [], links = [], causes = [], findings = [], advice} = facts;

const portKey = ([node, port]) => node * 256 + port;
const linkAt = new Map();
nodes.forEach((node, index) => Object.assign(node, {index, links: [], findings: []}));
links.forEach((link, index) => {
  const ends = [link.a, link.b].filter(Boolean);
  link.health ??= 'unchecked';
  Object.assign(link, {index, findings: [], ends: ends.map(([node, port]) => ({node: nodes[node], port}))});
  for (const end of ends) linkAt.set(portKey(end), link);
  for (const node of nodesOf(link)) node.links.push(link);
});
for (const finding of findings) {
  finding.links = linksAt(finding.at);
  finding.nodes = unique(finding.at.map(([node]) => nodes[node]));
  for (const item of [...finding.links, ...finding.nodes]) item.findings.push(finding);
}

function linksAt(ends) { return unique(ends.map(end => linkAt.get(portKey(end))).filter(Boolean)); }
function nodesOf(link) { return unique(link.ends.map(end => end.node)); }
const isSwitch = node => node.tier > 0;
const nearEnd = (link, node) => link.ends.find(end => end.node === node);
const farEnd = (link, node) => link.ends.find(end => end !== nearEnd(link, node));
const labelText = ({node, port}) => node.labels && node.labels[port] ? ` [${node.labels[port]}]` : '';
const endText = end => `${end.node.name}/${end.port}${labelText(end)}`;
const formerText = link => link.former && `${link.former} (missing)`;
const linkText = link => [...link.ends.map(endText), formerText(link)].filter(Boolean).join(' \u2194 ');
const modeText = link => link.state ? `${link.mode}, ${link.state}` : link.mode;
const loadText = link => link.percent === undefined ? undefined : `${link.percent.toFixed(1)}%`;
const errorsText = link => link.errors === undefined ? undefined : count(link.errors) + (link.or_more ? ' or more' : '');
const sentenceOf = finding => finding.place ? `${finding.place}: ${finding.message}` : finding.message;
const hasLoad = links.some(link => link.percent !== undefined);

// The verdict counts only those that are up.
const downLinks = links.filter(link => link.is_down).length;

const highestTier = most(nodes, node => node.tier);
const tierName = tier => ['adapter', 'leaf', 'spine', 'core'][tier] ?? `tier ${tier}`;
const roleOf = node => node.is_engine ? 'aggregation node' : tierName(node.tier);

function uptimeText(seconds) {
  if (seconds === undefined) return undefined;
  const [size, unit] = [[86400, 'day'], [3600, 'hour'], [60, 'minute']].find(([length]) => seconds >= 2 * length) ?? [1, 'second'];
  return plural(Math.floor(seconds / size), unit);
}

// All that these findings name. `gaps` are the pairs of switches that lack cables between them.
function focusOf(list) {
  const ends = list.flatMap(finding => [...finding.at, ...finding.mentions ?? []]);
  return {
    links: linksAt(ends),
    nodes: unique(ends.filter(end => !linkAt.has(portKey(end))).map(([node]) => nodes[node])),
    gaps: list.filter(finding => finding.check === 'uplinks').flatMap(finding =>
      (finding.mentions ?? []).map(([node]) => ({pair: [finding.nodes[0], nodes[node]], tone: finding.severity}))),
  };
}

