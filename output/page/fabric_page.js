// The page of `fabric report`: its verdict, what its panel says of a node, link or finding, and its tables.

// More nodes than a rack or two have would only hide the map, and make each key slow.
const MOST_LIT_BY_SEARCH = 64;

const endCell = end => jump(endText(end), () => chooseNode(end.node));
const nodeCell = node => jump(node.name, () => chooseNode(node));
const peerColumn = endOf => ({
  text: link => endOf(link) ? endText(endOf(link)) : formerText(link), cell: link => endOf(link) && endCell(endOf(link)), absent: 'none seen',
});

// Neighbours with the same advice have it once.
const drawFindings = (list, action) => list.map((finding, n) =>
  drawEntry(finding.severity, finding.check, action && (() => action(finding)), html('span', {}, sentenceOf(finding)),
    finding.advice !== list[n + 1]?.advice && html('span', {class: 'advice'}, advice[finding.advice])));

const drawSomeFindings = list => drawSome(list, some => drawFindings(some, list.length > 1 && (finding => chooseFindings([finding]))));

function drawPorts(node) {
  const ports = [...node.links].sort((a, b) => nearEnd(a, node).port - nearEnd(b, node).port);
  return html('table', {}, drawRows(ports, [
    {text: link => link.health, cell: link => dress(mark(link.health, nearEnd(link, node).port + labelText(nearEnd(link, node))), {title: HEALTH_WORDS[link.health]}, []), class: 'whole'},
    peerColumn(link => farEnd(link, node)),
    {text: modeText, class: 'whole'},
    {text: link => loadText(link) ?? '', class: 'number whole'},
  ]));
}

function chooseNode(node, remark) {
  choose({nodes: [node], neighbours: node.links}, node.name, remark && html('p', {}, remark),
    drawFacts({'': roleOf(node), GUID: node.guid, 'port GUID': node.port_guids?.join(', '), LID: node.lids?.join(', '), ' ': node.model,
      firmware: node.firmware, up: uptimeText(node.uptime)}),
    node.hosts && hint(node.hosts), drawSomeFindings(node.findings), html('h3', {}, 'Ports'), drawPorts(node));
}

function chooseLink(link) {
  const ofItsAdapter = nodesOf(link).filter(node => !isSwitch(node)).flatMap(node => node.findings);
  choose({links: [link]}, link.is_down ? 'Port without a link' : 'Link',
    link.ends.map(end => html('p', {}, endCell(end))), link.former && html('p', {}, formerText(link)),
    drawFacts({'': modeText(link), ' ': HEALTH_WORDS[link.health], load: loadText(link), 'new errors': errorsText(link)}),
    drawSomeFindings(unique([...link.findings, ...ofItsAdapter])));
}

function chooseFindings(list) {
  const focus = focusOf(list);
  const named = unique([...list.flatMap(finding => finding.nodes), ...focus.nodes, ...focus.links.flatMap(nodesOf)]);
  choose(focus, plural(list.length, 'finding'), drawSomeFindings(list), named.length > 0 && html('h3', {}, 'Nodes'),
    drawSome(named, some => some.map(node => html('p', {}, nodeCell(node)))));
}

function chooseCause(cause) {
  const listed = cause.findings.map(index => findings[index]).filter(Boolean);
  if (listed.length > 0) chooseFindings(listed);
  else choose({}, 'Not listed', drawUnlisted());
}

function searchFabric(query) {
  const found = findInFabric(query);
  if (found.length === 0) {
    const mentions = findings.filter(finding => sentenceOf(finding).toLowerCase().includes(query.toLowerCase()));
    return mentions.length > 0 ? choose(mentions.length > MOST_LIT_BY_SEARCH ? {} : focusOf(mentions), 'Only in findings', drawSomeFindings(mentions))
      : choose({}, 'No such node was seen', hint('A host that is switched off, or has no name in its description, cannot be found by name.'));
  }
  if (found.length === 1) {
    const [{node, port}] = found;
    const link = port && linkAt.get(portKey([node.index, port]));
    return link ? chooseLink(link) : chooseNode(node, port > 0 && `No link was seen at port ${port}.`);
  }
  const all = found.map(end => end.node);
  const isFew = all.length <= MOST_LIT_BY_SEARCH;
  choose(isFew ? {nodes: all, neighbours: all.filter(node => !isSwitch(node)).flatMap(node => node.links)} : {}, plural(all.length, 'node'),
    isFew ? drawSomeFindings(unique(all.flatMap(node => node.findings))) : hint('Type more to see them on the map.'),
    drawSome(all, some => some.map(node => [html('h3', {}, nodeCell(node)), isFew && !isSwitch(node) && drawPorts(node)])));
}

const drawUnlisted = () => about.findings > findings.length && html('p', {class: 'finding warning'},
  `The mildest ${count(about.findings - findings.length)} of ${count(about.findings)} findings are not listed, to keep ` +
  "this page small. The map has their colours, and 'rdmastat -j fabric check' prints them all.");

const FABRIC_TABLES = {
  Findings: {
    rows: findings,
    label: count(about.findings),
    empty: 'No findings.',
    columns: [
      {title: 'Severity', text: row => row.severity, order: row => rankOf(row.severity), cell: row => mark(row.severity, row.severity)},
      {title: 'Check', text: row => row.check, class: 'whole'},
      {title: 'Where', text: row => row.place || 'the fabric', class: 'place',
        cell: row => jump(row.place || 'the fabric', () => chooseFindings([row]))},
      {title: 'What', text: row => row.message, class: 'long'},
    ],
    above: drawUnlisted,
  },
  Links: {
    rows: links,
    label: downLinks > 0 ? `${count(links.length - downLinks)} up, ${count(downLinks)} down` : count(links.length),
    empty: 'No links.',
    columns: [
      {title: 'Health', text: row => HEALTH_WORDS[row.health], order: row => rankOf(row.health), cell: row => mark(row.health)},
      {title: 'Port', text: row => endText(row.ends[0]), cell: row => jump(endText(row.ends[0]), () => chooseLink(row))},
      {title: 'Peer', ...peerColumn(row => row.ends[1])},
      {title: 'Link', text: modeText, order: row => row.is_down ? 0 : row.gbps, class: 'whole'},
      {title: 'Load', text: loadText, order: row => row.percent, unit: '%', class: 'number whole', absent: 'not measured'},
      {title: 'New errors', text: errorsText, order: row => row.errors, unit: '', class: 'number whole', absent: 'not measured'},
    ],
  },
  Firmware: {
    rows: nodes.filter(node => !node.is_engine),
    empty: 'No nodes.',
    columns: [
      {title: 'Node', text: row => row.name, cell: nodeCell},
      {title: 'Role', text: roleOf, order: row => row.tier},
      {title: 'Model', text: row => row.model, class: 'whole'},
      {title: 'PSID', text: row => row.psid, class: 'whole'},
      {title: 'Firmware', text: row => row.firmware, class: 'whole', cell: row => markedBy('firmware', row, row.firmware)},
      {title: 'Uptime', text: row => uptimeText(row.uptime), order: row => row.uptime, unit: 's', class: 'number whole'},
      {title: '\u00b0C', text: row => row.celsius?.toFixed(0), order: row => row.celsius, unit: '', class: 'number whole',
        cell: row => markedBy('temperature', row, row.celsius.toFixed(0))},
    ],
    above: drawVersions,
  },
};

function markedBy(check, node, text) {
  const finding = node.findings.find(candidate => candidate.check === check);
  return finding ? mark(finding.severity, text) : text;
}

function drawVersions(rows) {
  const groups = [...groupBy(rows, node => JSON.stringify([node.model, node.psid, node.firmware]))]
    .sort(([a], [b]) => collator.compare(a, b)).map(([, group]) => group);
  const columns = [
    {title: 'Nodes', text: group => count(group.length), class: 'number'},
    ...FABRIC_TABLES.Firmware.columns.slice(2, 5).map(({title, text, cell}) =>
      ({title, text: group => text(group[0]), cell: cell && (group => cell(group[0]))})),
  ];
  return drawPlainTable(groups, columns, 'versions');
}

// The numbers are those of the verdict.
function showChecks() {
  const counters = !about.has_counters ? 'No counters were checked, so any link may have errors.'
    : about.interval ? `Errors and load were measured over ${about.interval}.`
    : 'The counters were read once, so rising errors and load cannot be seen.';
  const lists = {
    'Ran': about.checks, 'Of those, no node gave data for': about.without_data, 'Not run, for lack of data': about.not_run, 'Not asked for': about.not_asked,
  };
  fill(byId('coverage'), html('h2', {}, 'What was looked at'), html('p', {}, counters, about.host && ` The fabric was seen from ${about.host}.`),
    Object.entries(lists).map(([title, checks]) => checks.length > 0 && hint(html('b', {}, `${title} (${checks.length}): `), checks.join(', '))));
}

function showFabricPage() {
  const time = about.time > 0 && `${new Date(about.time * 1000).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const [counts, scope] = about.verdict.slice(about.status.length + 2).split(/; (.*)/);
  showVerdict('fabric report', about.status, [counts, !about.has_counters && '; counters not checked'],
    [scope, [about.file ? `from ${about.file}` : 'live', time].filter(Boolean).join(', ')]);
  showCauses(causes, list => drawFindings(list, chooseCause), 'The checks that ran found no fault');
  showChecks();
  addMap(chooseNode, chooseLink, COLOURINGS.Health);
  addColourings();
  addTables(FABRIC_TABLES, findings.length > 0 ? 'Findings' : 'Links');
  listen(searchFabric);
}

