// The verdict, the side panel, and what a click or a key does.

const MOST_IN_PANEL = 20;
const NOTHING = {nodes: [], links: []};
const view = {colouring: 'Health', table: findings.length > 0 ? 'Findings' : 'Links', focus: NOTHING, plan: undefined};

function drawChoice(id, key, labels, redraw) {
  fill(byId(id), Object.entries(labels).map(([name, label]) => html('button', {
    'aria-pressed': name === view[key], 'data-name': name, click: () => setChoice(id, key, name, redraw),
  }, label)));
}

function setChoice(id, key, name, redraw) {
  view[key] = name;
  for (const button of byId(id).children) button.setAttribute('aria-pressed', button.dataset.name === name);
  redraw();
}

function showMap() {
  const colouring = COLOURINGS[view.colouring];
  fill(byId('legend'), drawLegend(colouring));
  if (highestTier === 0) return fill(byId('map'), html('p', {class: 'absent'}, 'No switch was seen.'));
  const plan = view.plan = layOut(Math.max(320, byId('map').clientWidth));
  fill(byId('map'), svg('svg', {
    width: plan.width, height: plan.height, viewBox: `0 0 ${plan.width} ${plan.height}`, role: 'img',
    'aria-label': 'The switches by tier. The table of links has the same facts.',
  }, drawScene(plan, colouring), svg('g', {class: 'spotlight'})));
  showSpotlight();
}

function showSpotlight() {
  if (!view.plan) return;
  const parts = drawSpotlight(view.focus, view.plan, COLOURINGS[view.colouring]);
  byId('map').classList.toggle('focused', parts.length > 0);
  fill(document.querySelector('.spotlight'), parts);
}

const showTable = () => drawTable(TABLES[view.table], byId('filter').value);

function listInTable(name, filter) {
  byId('filter').value = filter;
  setChoice('tabs', 'table', name, showTable);
  byId('tables').scrollIntoView();
}

function drawFinding(finding, hasAdvice, action) {
  return html(action ? 'button' : 'div', {class: `finding ${finding.severity}`, click: action},
    html('span', {class: 'kind'}, html('b', {}, finding.severity), ` ${finding.check}`),
    html('span', {}, sentenceOf(finding), finding.serial && ` (cable ${finding.serial})`),
    hasAdvice && html('span', {class: 'advice'}, advice[finding.advice]));
}

// Neighbours with the same advice have it once.
const drawFindings = (list, actionOf = () => undefined) =>
  list.map((finding, n) => drawFinding(finding, finding.advice !== list[n + 1]?.advice, actionOf(finding)));

const drawSome = list => [...drawFindings(list.slice(0, MOST_IN_PANEL)), drawRest(list)];
const drawRest = list => list.length > MOST_IN_PANEL && html('p', {class: 'hint'}, `and ${count(list.length - MOST_IN_PANEL)} more`);

function drawFacts(facts) {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined);
  return html('p', {class: 'hint'}, known.map(([name, value]) => `${name} ${value}`.trim()).join(' \u00b7 '));
}

function drawPorts(node) {
  const ports = [...node.links].sort((a, b) => nearEnd(a, node).port - nearEnd(b, node).port);
  return html('table', {}, drawRows(ports, [
    {text: link => link.health, cell: link => dress(mark(link.health, nearEnd(link, node).port + labelText(nearEnd(link, node))), {title: HEALTH_WORDS[link.health]}, []), class: 'whole'},
    {text: link => farEnd(link, node), cell: link => endCell(farEnd(link, node)), absent: 'none seen'},
    {text: modeText, class: 'whole'},
    {text: link => loadText(link) ?? '', class: 'number whole'},
  ]));
}

function choose(focus, title, ...details) {
  view.focus = focus;
  byId('details').hidden = !title;
  fill(byId('details'), html('div', {class: 'bar'}, html('h2', {}, title), jump('Close (Esc)', chooseNothing)), ...details);
  document.querySelector('aside').scrollTop = 0;
  showSpotlight();
  // Someone who is working down a table keeps their place.
  if (!byId('table').contains(document.activeElement)) scrollToChosen();
}

function scrollToChosen() {
  const isInSight = ring => ring.getBoundingClientRect().top > 70 && ring.getBoundingClientRect().bottom < innerHeight;
  const rings = [...document.querySelectorAll('.ring')];
  if (!rings.some(isInSight)) rings[0]?.scrollIntoView({block: 'center'});
}

function scrollToMap() {
  scrollTo(0, 0);
  scrollToChosen();
}

function chooseNothing() {
  byId('search').value = '';
  choose(NOTHING);
}

function chooseNode(node) {
  choose({nodes: [node], links: []}, node.name,
    drawFacts({'': roleOf(node), GUID: node.guid, LID: node.lid, ' ': node.model, firmware: node.firmware, up: uptimeText(node.uptime)}),
    node.hosts && html('p', {class: 'hint'}, node.hosts), drawSome(node.findings), html('h3', {}, 'Ports'), drawPorts(node));
}

function chooseLink(link) {
  const ofItsAdapter = nodesOf(link).filter(node => !isSwitch(node)).flatMap(node => node.findings);
  choose({nodes: [], links: [link]}, link.is_down ? 'Port without a link' : 'Link',
    link.ends.map(end => html('p', {}, endCell(end))),
    drawFacts({'': modeText(link), ' ': HEALTH_WORDS[link.health], load: loadText(link), 'new errors': errorsText(link)}),
    drawSome([...new Set([...link.findings, ...ofItsAdapter])]));
}

function chooseFindings(list) {
  const focus = {links: list.flatMap(finding => finding.links), nodes: list.flatMap(finding => finding.links.length > 0 ? [] : finding.nodes)};
  const ends = [...new Set(list.flatMap(finding => finding.nodes))];
  choose(focus, plural(list.length, 'finding'), drawSome(list),
    ends.length > 0 && html('h3', {}, 'Nodes'),
    ends.slice(0, MOST_IN_PANEL).map(node => html('p', {}, jump(node.name, () => chooseNode(node)))), drawRest(ends));
}

// "And 12 more like these" has no place of its own.
function chooseCause(cause) {
  if (cause.message.startsWith('and ')) return listInTable('Findings', cause.check && `${cause.severity} ${cause.check}`);
  const all = cause.cause === undefined ? [] : findings.filter(finding => finding.cause === cause.cause);
  chooseFindings(all.length > 0 ? all : [cause]);
}

function search() {
  const query = byId('search').value.trim();
  if (!query) return choose(NOTHING);
  const found = findNodes(query);
  if (found.length === 1) return chooseNode(found[0]);
  if (found.length === 0) {
    const mentions = findings.filter(finding => sentenceOf(finding).toLowerCase().includes(query.toLowerCase()));
    return choose(NOTHING, 'No such node was seen', mentions.length > 0 ? drawSome(mentions)
      : html('p', {class: 'hint'}, 'A host that is switched off, or has no name in its description, cannot be found by name.'));
  }
  const shown = found.slice(0, MOST_IN_PANEL);
  choose({nodes: found, links: []}, plural(found.length, 'node'),
    drawSome([...new Set(found.flatMap(node => node.findings))].slice(0, found.length > MOST_IN_PANEL ? 0 : undefined)),
    shown.map(node => [html('h3', {}, jump(node.name, () => chooseNode(node))), !isSwitch(node) && drawPorts(node)]).flat(), drawRest(found));
}

function showVerdict() {
  const status = about.status.toUpperCase();
  const source = about.file ? `from ${about.file}` : 'live';
  const time = about.time > 0 && `${new Date(about.time * 1000).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  document.title = `${status}: fabric report`;
  document.querySelector('header').className = about.status;
  fill(byId('status'), status);
  const [counts, scope] = about.verdict.slice(status.length + 2).split(/; (.*)/);
  fill(byId('verdict'), counts, !about.has_counters && '; counters not checked');
  fill(byId('origin'), `${scope} \u00b7 `, [source, time].filter(Boolean).join(', '));
  const [faults, notes] = [true, false].map(wanted => causes.filter(cause => isFault(cause.severity) === wanted));
  const drawCauses = list => drawFindings(list, cause => () => chooseCause(cause));
  fill(byId('causes'), html('h2', {}, faults.length > 0 ? 'What is wrong' : 'The checks that ran found no fault'), drawCauses(faults),
    notes.length > 0 && html('h2', {}, 'Worth knowing'), drawCauses(notes));
}

function showCoverage() {
  const counters = !about.has_counters ? 'No counters were checked, so any link may have errors.'
    : about.interval ? `Errors and load were measured over ${about.interval}.`
    : 'The counters were read once, so rising errors and load cannot be seen.';
  const lists = {'Ran': about.checks, 'No node gave data for': about.without_data, 'Not run': about.not_run};
  fill(byId('coverage'), html('h2', {}, 'What was looked at'), html('p', {}, counters, about.host && ` The fabric was seen from ${about.host}.`),
    Object.entries(lists).map(([title, checks]) =>
      checks.length > 0 && html('p', {class: 'hint'}, html('b', {}, `${title}: `), checks.join(', '))));
}

function itemAt(event) {
  const element = event.target.closest('[data-node], [data-link]');
  return {element, node: nodes[element?.dataset.node], link: links[element?.dataset.link]};
}

function listen() {
  byId('search').addEventListener('input', search);
  byId('filter').addEventListener('input', showTable);
  byId('map').addEventListener('click', event => {
    const {node, link} = itemAt(event);
    byId('search').value = '';
    if (node) chooseNode(node);
    else if (link) chooseLink(link);
    else chooseNothing();
  });
  // Thousands of tooltips are made only as they are needed.
  byId('map').addEventListener('pointerover', event => {
    const {element, node, link} = itemAt(event);
    if (!element || element.querySelector('title')) return;
    const lines = node ? [node.name, node.hosts] : [linkText(link), modeText(link), HEALTH_WORDS[link.health], loadText(link)];
    element.append(svg('title', {}, lines.filter(Boolean).join('\n')));
  });
  addEventListener('keydown', event => {
    if (event.key === 'Escape' && event.target !== byId('filter')) chooseNothing();
    if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    byId('search').focus();
  });
  new ResizeObserver(() => {
    if (view.plan && view.plan.width !== Math.max(320, byId('map').clientWidth)) requestAnimationFrame(showMap);
  }).observe(byId('map'));
}

byId('page').hidden = false;
showVerdict();
showCoverage();
fill(byId('shortcuts'), jump('Map', scrollToMap), Object.keys(TABLES).map(name => jump(name, () => listInTable(name, ''))));
drawChoice('colouring', 'colouring', {Health: 'Health', Load: 'Load'}, showMap);
if (!hasLoad) dress(byId('colouring').lastChild, {disabled: '', title: 'Load needs two samples of the counters.'}, []);
drawChoice('tabs', 'table', {Findings: `Findings (${count(about.findings)})`, Links: `Links (${count(links.length)})`, Firmware: 'Firmware'}, showTable);
showTable();
showMap();
listen();
byId('plain').hidden = true;
