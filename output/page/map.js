// Draws the map. Links with nothing to tell share a few paths, so that thousands of them stay quick and faint.

const MOST_LINES_ACROSS = 40;

// `tones` go from the calmest to the loudest, and a bundle of cables takes that of its loudest.
const COLOURINGS = {
  Health: {
    isOfHealth: true,
    tones: HEALTH_WORDS,
    toneOf: link => link.health,
    isLoud: isFault,
  },
  Load: {
    tones: {idle: 'under 10%', unchecked: 'not measured', light: '10 to 50%', busy: '50 to 80%', full: '80% or more'},
    toneOf: ({percent}) => percent === undefined ? 'unchecked' : percent < 10 ? 'idle' : percent < 50 ? 'light' : percent < 80 ? 'busy' : 'full',
    isLoud: tone => tone === 'full',
  },
};

function loudestOf(bundle, {tones, toneOf}) {
  const order = Object.keys(tones);
  return bundle.reduce((best, link) => order.indexOf(toneOf(link)) > order.indexOf(toneOf(best)) ? link : best);
}

const bundlesOf = some => [...groupBy(some.filter(joinsSwitches), link => nodesOf(link).map(node => node.index).sort().join()).values()];
const rectOf = ({x, y, width, height}, grow = 0) => ({x: x - grow, y: y - grow, width: width + 2 * grow, height: height + 2 * grow});

function pathOf(pair, plan) {
  const [upper, lower] = pair.map(node => plan.boxes.get(node)).sort((a, b) => a.y - b.y);
  const [from, to] = [upper, lower].map(box => (box.x + box.width / 2).toFixed(1));
  if (upper.y !== lower.y) return `M${from} ${upper.y + upper.height}L${to} ${lower.y}`;
  const peak = upper.y - Math.min(ARC * 1.3, 24 + Math.abs(to - from) / 12);
  return `M${from} ${upper.y}C${from - 8} ${peak} ${Number(to) + 8} ${peak} ${to} ${upper.y}`;
}

const wireOf = (link, plan) => pathOf(link.ends.map(end => end.node), plan);

function drawWire(bundle, plan, colouring) {
  const link = loudestOf(bundle, colouring);
  const tone = colouring.toneOf(link);
  return svg('path', {
    class: `wire ${tone} ${colouring.isLoud(tone) ? 'loud' : ''} ${link.is_down ? 'down' : ''}`, d: wireOf(link, plan), 'data-link': link.index,
  });
}

function drawSquare(link, plan, colouring) {
  const tone = colouring.isOfHealth ? healthWithAdapter(link) : colouring.toneOf(link);
  return svg('rect', {
    class: `square ${tone} ${colouring.isLoud(tone) ? 'loud' : ''} ${link.is_down ? 'down' : ''}`,
    ...rectOf(plan.squares.get(link)), rx: link.is_down ? 9 : 1, 'data-link': link.index,
  });
}

// Filled if the switch itself has a finding, and framed if one of its links or adapters has.
function drawSwitch(node, plan, colouring) {
  const box = plan.boxes.get(node);
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const worst = healthAround(node);
  const look = !colouring.isOfHealth ? '' : node.health ? `faulty ${node.health}` : isFault(worst) ? `touched ${worst}` : '';
  return svg('g', {class: `switch ${look}`, 'data-node': node.index},
    svg('rect', {...rectOf(box), rx: 3}),
    box.lines.map((line, n) => svg('text', {
      x, y: y + 13 * (n - (box.lines.length - 1) / 2), transform: box.isUpright ? `rotate(-90 ${x} ${y})` : undefined,
    }, line)));
}

function titleOf(block, uplinks) {
  const members = block.rows.flat();
  const MANY = {1: 'leaves', 2: 'spines', 3: 'cores'};
  const parts = [...groupBy(members, node => node.tier)].map(([tier, row]) =>
    MANY[tier] ? plural(row.length, tierName(tier), MANY[tier]) : `${row.length} in tier ${tier}`);
  const adapters = new Set(members.flatMap(node => node.links.flatMap(nodesOf)).filter(node => !isSwitch(node) && !node.is_engine));
  if (adapters.size > 0) parts.push(plural(adapters.size, 'adapter'));
  if (uplinks.length > 0) parts.push(plural(uplinks.length, 'uplink'));
  while (parts.length > 1 && parts.join(', ').length * 6.5 > block.width - PAD) parts.pop();
  return svg('text', {class: 'title', x: block.x + PAD, y: block.y + 13}, parts.join(', '));
}

function drawScene(plan, colouring) {
  const {top} = plan;
  const blocksOf = link => link.ends.map(end => plan.boxes.get(end.node).block);
  const podBelowTrunk = link => plan.hasTrunk && blocksOf(link).includes(top) ? blocksOf(link).find(block => block !== top) : undefined;
  const isLoud = link => colouring.isLoud(colouring.toneOf(link));
  const uplinks = groupBy(links.filter(joinsSwitches), podBelowTrunk);

  // Too many lines across the pods would hide them, and then the trunks take their colour.
  const isCrowded = links.filter(link => joinsSwitches(link) && isLoud(link) && podBelowTrunk(link)).length > MOST_LINES_ACROSS;
  const standsOut = link => isLoud(link) && !(isCrowded && podBelowTrunk(link));

  const trunks = [...uplinks].filter(([block]) => block).map(([block, all]) => {
    const rest = all.filter(link => !standsOut(link));
    return {block, tone: colouring.toneOf(loudestOf(rest.length > 0 ? rest : all, colouring))};
  });
  // They share their way, so the loudest is drawn last.
  const trunkPaths = Object.keys(colouring.tones).flatMap(tone => trunks.filter(trunk => trunk.tone === tone).map(({block}) => svg('path', {
    class: `wire trunk ${tone}`, d: `M${top.x} ${top.y + top.height / 2}H4V${block.y - 11}H${block.x + block.width / 2}v11`,
  })));

  const bundles = bundlesOf(links);
  const loud = bundles.filter(bundle => bundle.some(standsOut));
  const calm = bundles.filter(bundle => !bundle.some(isLoud) && !podBelowTrunk(bundle[0])).map(bundle => loudestOf(bundle, colouring));
  const faintness = lines => Math.max(0.22, Math.min(0.8, 5 / Math.sqrt(lines)));
  const byTone = groupBy(calm, colouring.toneOf);
  const wires = Object.keys(colouring.tones).filter(tone => byTone.has(tone)).map(tone => svg('path', {
    class: `wire ${tone}`, 'stroke-opacity': faintness(byTone.get(tone).length), 'stroke-width': calm.length > 200 ? 0.6 : 1.2,
    d: byTone.get(tone).map(link => wireOf(link, plan)).join(''),
  }));
  const squares = [...plan.squares.keys()].sort((a, b) => isLoud(a) - isLoud(b));

  return svg('g', {class: squares.filter(isLoud).length > 200 ? 'scene crowded' : 'scene'},
    plan.blocks.map(block => svg('rect', {class: 'pod', ...rectOf(block), rx: 6})),
    trunkPaths, wires,
    svg('g', {'stroke-opacity': loud.length > 100 ? faintness(loud.length) : 1}, loud.map(bundle => drawWire(bundle, plan, colouring))),
    plan.blocks.map(block => titleOf(block, uplinks.get(block)?.filter(link => !link.is_down) ?? [])),
    [...plan.boxes.keys()].map(node => drawSwitch(node, plan, colouring)),
    squares.map(link => drawSquare(link, plan, colouring)),
    plan.captions.map(({x, y, text}) => svg('text', {class: 'caption', x, y}, text)));
}

// What is chosen is drawn once more, above the dimmed scene. What was named has a ring, and `neighbours` have none.
function drawSpotlight({links: named = [], nodes: chosen = [], neighbours = [], gaps = []}, plan, colouring) {
  const lit = unique([...named, ...neighbours, ...chosen.filter(node => !isSwitch(node)).flatMap(node => node.links)]);
  const switches = unique([...chosen, ...lit.flatMap(nodesOf)]).filter(isSwitch);
  const ringed = [
    ...chosen.flatMap(node => isSwitch(node) ? plan.boxes.get(node) : node.links.map(link => plan.squares.get(link))),
    ...named.flatMap(link => plan.squares.get(link) ?? nodesOf(link).map(node => plan.boxes.get(node))),
  ];
  return [
    ...gaps.map(({pair, tone}) => svg('path', {class: `wire down gap ${tone}`, d: pathOf(pair, plan)})),
    ...bundlesOf(lit).map(bundle => drawWire(bundle, plan, colouring)),
    ...switches.map(node => drawSwitch(node, plan, colouring)),
    ...lit.filter(link => plan.squares.has(link)).map(link => drawSquare(link, plan, colouring)),
    ...unique(ringed).filter(Boolean).map(box => svg('rect', {class: 'ring', ...rectOf(box, 3), rx: 4})),
  ];
}

function drawLegend(colouring) {
  const byTone = groupBy(links, colouring.toneOf);
  const countsOf = some => {
    const down = some.filter(link => link.is_down).length;
    return [some.length > down && count(some.length - down), down > 0 && `${count(down)} down`].filter(Boolean).join(', and ');
  };
  const tones = Object.entries(colouring.tones).filter(([tone]) => byTone.has(tone)).reverse();
  return [html('span', {class: 'absent'}, 'Links:'), tones.map(([tone, words]) => mark(tone, `${words} (${countsOf(byTone.get(tone))})`))];
}

// The stretches of the map, as [top, bottom], that each fit a sheet of paper. None cuts through a pod.
function sheetsOf(plan) {
  const sheets = [];
  for (const line of plan.lines) {
    const bottom = line[0].y + most(line, block => block.height) + 1;
    if (sheets.length > 0 && bottom - sheets.at(-1)[0] <= PAPER_WIDTH) sheets.at(-1)[1] = bottom;
    else sheets.push([sheets.at(-1)?.[1] ?? 0, bottom]);
  }
  return sheets;
}

function itemAt(event) {
  const element = event.target.closest('[data-node], [data-link]');
  return {element, node: nodes[element?.dataset.node], link: links[element?.dataset.link]};
}

const map = {element: byId('map')};

function addColourings() {
  drawChoice(byId('colouring'), {Health: 'Health', Load: 'Load'}, 'Health', name => {
    map.colouring = COLOURINGS[name];
    redraw(map);
  });
  if (!hasLoad) dress(byId('colouring').lastChild, {disabled: '', title: 'Load needs two samples of the counters.'}, []);
}

function addMap(onNode, onLink, firstColouring) {
  let focus = {}, plan;
  Object.assign(map, {
    colouring: firstColouring,
    draw(width) {
      const {colouring} = map;
      fill(byId('legend'), drawLegend(colouring));
      if (highestTier === 0) return fill(map.element, html('p', {class: 'absent'}, 'No switch was seen.'));
      plan = layOut(width);
      fill(map.element, (frame.isPrinting ? sheetsOf(plan) : [[0, plan.height]]).map(([top, bottom]) => html('figure', {},
        frame.isPrinting && html('figcaption', {class: 'legend'}, drawLegend(colouring)),
        svg('svg', {
          width, height: bottom - top, viewBox: `0 ${top} ${width} ${bottom - top}`, role: 'img',
          'aria-label': 'The switches by tier. The table of links has the same facts.',
        }, drawScene(plan, colouring), svg('g', {class: 'spotlight'})))));
      map.light(focus);
    },
    light(chosen) {
      focus = chosen;
      for (const spotlight of map.element.querySelectorAll('.spotlight')) {
        fill(spotlight, drawSpotlight(focus, plan, map.colouring));
        map.element.classList.toggle('focused', spotlight.hasChildNodes());
      }
    },
  });
  addPicture(map);
  addShortcut('Map', () => goTo(map.element.closest('section')));
  map.element.addEventListener('click', event => {
    const {node, link} = itemAt(event);
    if (!getSelection().isCollapsed && map.element.contains(getSelection().anchorNode)) return;
    byId('search').value = '';
    if (node) onNode(node);
    else if (link) onLink(link);
    else chooseNothing();
  });
  // Thousands of tooltips are made only as they are needed.
  map.element.addEventListener('pointerover', event => {
    const {element, node, link} = itemAt(event);
    if (!element || element.querySelector('title')) return;
    const lines = node ? [node.name, node.hosts] : [linkText(link), modeText(link), firstColouring.tones[link.health], loadText(link)];
    element.append(svg('title', {}, lines.filter(Boolean).join('\n')));
  });
}

