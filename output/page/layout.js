// Where each switch and each adapter's square goes. The map is never wider than the window and its text never
// shrinks: pods that do not fit side by side go on further lines, and then those with faults come first.

const NARROWEST = 16, WIDEST = 170, PAD = 8, TITLE = 26, GUTTER = 10, MARGIN = 14, ARC = 60;
const LETTER = 6.65, LONGEST_LABEL = 24;

// More rows of cores would push the first pod off the screen.
const MOST_ROWS_ABOVE_FAULTS = 2;

const joinsSwitches = link => link.ends.length === 2 && link.ends.every(end => isSwitch(end.node));

const healthWithAdapter = link => worstOf([link.health, nodesOf(link).find(node => !isSwitch(node))?.health]);
const healthAround = node => worstOf([node.health, ...node.links.map(healthWithAdapter)]);

const hasLevelLinks = row => row.some(node => node.links.some(link => link.ends.filter(end => row.includes(end.node)).length === 2));

// A SHARP engine is a part of its switch, and shows only if something is wrong with it.
function squaresOf(node) {
  const isHidden = link => link.ends.some(end => end.node.is_engine && !end.node.health) && !isFault(link.health);
  return node.links.filter(link => !joinsSwitches(link) && !isHidden(link));
}

// The leaves and spines that hang together without the core.
function findPods(switches) {
  const lower = switches.filter(node => node.tier <= 2);
  const firstOf = new Map();
  for (const first of lower) {
    for (const waiting = [first]; waiting.length > 0;) {
      const node = waiting.pop();
      if (firstOf.has(node) || node.tier < 1 || node.tier > 2) continue;
      firstOf.set(node, first);
      waiting.push(...node.links.flatMap(nodesOf));
    }
  }
  return [...groupBy(lower, node => firstOf.get(node)).values()];
}

function inEvenParts(items, longest) {
  const size = Math.ceil(items.length / Math.ceil(items.length / longest));
  return Array.from({length: Math.ceil(items.length / size)}, (_, part) => items.slice(part * size, (part + 1) * size));
}

// A block is a frame around rows of switches. The first may be the top one, which all others hang from.
function findBlocks(room) {
  const switches = nodes.filter(isSwitch);
  const tiersOf = members => [...groupBy(members, node => node.tier).values()].sort((a, b) => b[0].tier - a[0].tier);
  const top = switches.filter(node => node.tier > 2);
  const blocks = [];
  for (const pod of findPods(switches)) {
    if (most(tiersOf(pod), row => row.length) <= room) {
      blocks.push({rows: tiersOf(pod)});
    } else {
      top.push(...pod.filter(node => node.tier === 2));
      blocks.push(...inEvenParts(pod.filter(node => node.tier === 1), room).map(part => ({rows: [part]})));
    }
  }
  if (top.length > 0) blocks.unshift({isTop: true, rows: tiersOf(top).flatMap(row => inEvenParts(row, room))});
  for (const block of blocks) block.columns = most(block.rows, row => row.length);
  return blocks;
}

function worstFirst(blocks) {
  const urgencyOf = switches => most(switches.map(healthAround).filter(isFault), rankOf);
  const [top, pods] = [true, false].map(isTop => blocks.filter(block => Boolean(block.isTop) === isTop));
  const ranked = pods.map(block => ({block, ofLeaves: urgencyOf(block.rows.at(-1)), ofAll: urgencyOf(block.rows.flat())}))
    .sort((a, b) => b.ofAll - a.ofAll || b.ofLeaves - a.ofLeaves);
  const order = ranked.map(({block}) => block);
  order.splice(top[0]?.rows.length > MOST_ROWS_ABOVE_FAULTS ? ranked.filter(({ofAll}) => ofAll > 0).length : 0, 0, ...top);
  return order;
}

function packLines(blocks, width) {
  const lines = [];
  let left = 0;
  for (const block of blocks) {
    const needed = block.columns * NARROWEST + 2 * PAD;
    if (needed > left || block.isTop) {
      lines.push([]);
      left = width;
    }
    lines.at(-1).push(block);
    left = block.isTop ? 0 : left - needed - GUTTER;
  }
  return lines;
}

// Returns the bottom of the row.
function placeRow(row, block, y, style, plan) {
  const pitch = (block.width - 2 * PAD) / row.length;
  const step = pitch >= 60 ? 14 : pitch >= 22 ? 9 : 7;
  const across = Math.max(2, Math.min(8, Math.floor((pitch - 3) / step)));
  let bottom = y + style.height;
  row.forEach((node, column) => {
    const middle = block.x + PAD + (column + 0.5) * pitch;
    const width = style.isUpright ? Math.min(pitch - 3, 22) : style.length;
    const box = {x: middle - width / 2, y, width, height: style.height, isUpright: style.isUpright, block, lines: style.linesOf(node.name)};
    plan.boxes.set(node, box);
    const squares = squaresOf(node);
    const used = Math.min(across, squares.length);
    let below = y + style.height + 5;
    squares.forEach((link, n) => plan.squares.set(link, {
      x: middle + (n % across - used / 2) * step + 1, y: below + Math.floor(n / across) * step, width: step - 2, height: step - 2,
    }));
    below += Math.ceil(squares.length / across) * step;
    if (node.hosts && node.tier === 1 && pitch >= 60) {
      for (const text of node.hosts.split(/, (.*)/, 2)) {
        plan.captions.push({x: middle, y: below + 8, text: shortened(text, Math.floor(pitch / 6.2) - 1)});
        below += 13;
      }
    }
    if (squares.length > 0) bottom = Math.max(bottom, below);
  });
  return bottom;
}

// After the separator that is nearest to the middle, if it has one.
function inTwoLines(name) {
  const text = shortened(name, LONGEST_LABEL);
  const offset = at => Math.abs(at - text.length / 2);
  const [cut] = [...text.matchAll(/[-_ ./]./g)].map(match => match.index + 1).sort((a, b) => offset(a) - offset(b));
  return cut ? [text.slice(0, cut), text.slice(cut)] : [text];
}

// The names of a tier are all written alike: in one line, in two, or upright.
function styleOfTier(tier, blocks) {
  const rows = blocks.flatMap(block => block.rows.filter(row => row[0].tier === tier).map(row => ({row, block})));
  const pitch = Math.min(...rows.map(({row, block}) => (block.width - 2 * PAD) / row.length));
  const [whole, halved] = [name => [shortened(name, LONGEST_LABEL)], inTwoLines].map((linesOf, n) => ({
    linesOf, height: 24 + 12 * n,
    length: most(rows.flatMap(({row}) => row.flatMap(node => linesOf(node.name))), line => line.length) * LETTER + 14,
  }));
  return [whole, halved].find(({length}) => length + 6 <= pitch) ?? {...whole, isUpright: true, height: whole.length};
}

function layOut(width) {
  const inner = width - MARGIN - 1;
  const blocks = findBlocks(Math.floor((inner - 2 * PAD) / NARROWEST));
  const top = blocks.find(block => block.isTop);
  const inOrder = packLines(blocks, inner);
  const lines = inOrder.length > (top ? 2 : 1) ? packLines(worstFirst(blocks), inner) : inOrder;
  const podLines = lines.filter(line => line[0] !== top);
  // Then lines from the top would cross other pods, so a trunk stands for those that have nothing to tell.
  const hasTrunk = Boolean(top) && (podLines.length > 1 || top.rows.length > new Set(top.rows.map(row => row[0].tier)).size);
  const columnsOf = line => line.reduce((sum, block) => sum + block.columns, 0);
  const cell = Math.min(WIDEST, ...podLines.map(line => (inner + GUTTER - line.length * (2 * PAD + GUTTER)) / columnsOf(line)));
  const lengthOf = line => columnsOf(line) * cell + line.length * (2 * PAD + GUTTER) - GUTTER;
  const used = Math.max(most(podLines, lengthOf), top ? Math.min(inner, top.columns * WIDEST + 2 * PAD) : 0);
  const left = hasTrunk ? MARGIN : (width - used) / 2;
  for (const line of lines) {
    let x = left + (hasTrunk || line[0] === top ? 0 : (used - lengthOf(line)) / 2);
    for (const block of line) {
      Object.assign(block, {x, width: block.isTop ? used : block.columns * cell + 2 * PAD});
      x += block.width + GUTTER;
    }
  }

  const styles = Array.from({length: highestTier + 1}, (_, tier) => styleOfTier(tier, blocks));
  const plan = {width, blocks, lines, top, hasTrunk, boxes: new Map(), squares: new Map(), captions: []};
  const reach = hasTrunk ? 60 : 110;
  let y = hasTrunk && lines[0][0] !== top ? 13 : 1;
  for (const line of lines) {
    for (const block of line) {
      let bottom = y + TITLE;
      block.rows.forEach((row, n) => {
        const space = n === 0 ? (hasLevelLinks(row) ? ARC : 0) : row[0].tier === block.rows[n - 1][0].tier ? 6 : reach;
        bottom = placeRow(row, block, bottom + space, styles[row[0].tier], plan);
      });
      Object.assign(block, {y, height: bottom + PAD - y});
    }
    plan.height = y + most(line, block => block.height) + 1;
    y = plan.height + (line[0] === top && !hasTrunk ? reach - TITLE : 22);
  }
  return plan;
}

