// The heat map. Each port of a cause or of what is chosen has a line with its name, and the others a band for each rail.

const NAMED_LINE = 15, TALLEST_BAND = 26, BAND_GAP = 3, MOST_NAMED = 24, MOST_BANDS = 16;
const LABEL_WIDTH = 165, NARROWEST_PANEL = 190;

// A row of a host without a known port has no series. The name of a switch's port has that of its switch.
const portRows = (incident?.heat.hosts ?? []).flatMap(([host, ...ports]) =>
  (ports.length > 0 ? ports : [['']]).map(([port, gbps, errors, ...texts]) => ({
    host, port, name: port.startsWith(`${host}/`) ? port : `${host} ${port}`.trim(), gbps: gbps ? Number(gbps) : undefined, errors: errors ? Number(errors) : undefined, texts, causes: [], victimOf: [],
  })));
const [GBPS, DAMAGE, LOSS, HELD, MARKED, PAUSING] = [0, 1, 2, 3, 4, 5];

function seriesOf(row, kind) {
  row.series ??= [];
  return row.series[kind] ??= levelsIn(row.texts[kind] ?? `.(${incident.heat.columns})`);
}
const peakOf = (row, kinds) => Math.max(...kinds.map(kind => Math.max(...seriesOf(row, kind))));
const percentOf = level => Math.round(level / TOP_LEVEL * 100);
const percentText = level => `${percentOf(level)}%`;

// Of a panel's `layers`, the first is what victims show, and the last what causes it. The colour is strongest from the
// level `full`, and `shade` gives its strength for a part of that.
const PANELS = [
  {title: 'Traffic', isMean: true, full: TOP_LEVEL, text: level => `${roughly(incident.heat.gbps[level])} Gb/s`,
    shade: part => part, layers: [{kinds: [GBPS], tone: 'busy', words: 'in and out'}]},
  {title: 'Errors', full: 33, text: level => `${roughly(incident.heat.errors[level])}/min`, shade: part => 0.2 + 0.8 * part ** 2,
    layers: [{kinds: [LOSS], tone: 'note', words: 'resent or stray'}, {kinds: [DAMAGE], tone: 'critical', words: 'damage'}]},
  {title: 'Congestion', full: TOP_LEVEL / 2, text: percentText, shade: part => part,
    layers: [{kinds: [HELD, MARKED], tone: 'warning', words: 'held up'}, {kinds: [PAUSING], tone: 'unknown', words: 'pauses'}]},
];

function levelsOfLine(rows, {kinds}, isMean) {
  const {columns} = incident.heat;
  const [sums, known, peaks] = [new Float32Array(columns), new Uint32Array(columns), new Int8Array(columns).fill(NO_DATA)];
  for (const series of rows.flatMap(row => kinds.map(kind => seriesOf(row, kind)))) {
    for (let column = 0; column < columns; ++column) {
      if (series[column] === NO_DATA) continue;
      sums[column] += series[column];
      ++known[column];
      peaks[column] = Math.max(peaks[column], series[column]);
    }
  }
  return isMean ? peaks.map((peak, column) => peak === NO_DATA ? peak : Math.round(sums[column] / known[column])) : peaks;
}

// Gives the bands, each with its `lines`, from the top.
function layOutBands(chosen) {
  const blamed = incident.causes.filter(cause => isFault(cause.severity)).flatMap(cause => cause.rows.slice(0, MOST_NAMED / 2));
  const byName = (a, b) => collator.compare(a.name, b.name);
  // What is chosen comes second, so that a cause keeps its line.
  const named = unique([...unique(blamed).slice(0, MOST_NAMED), ...chosen.slice(0, MOST_NAMED), ...portRows.length <= MOST_NAMED ? portRows : []]);
  const isNamed = new Set(named);
  const hasCause = port => named.some(row => row.port === port && row.causes.length > 0);
  const rails = [...groupBy(portRows.filter(row => !isNamed.has(row)), row => row.name === row.port ? 'switch ports' : row.port)]
    .sort(([a], [b]) => hasCause(b) - hasCause(a) || collator.compare(a, b));
  if (rails.length > MOST_BANDS) rails.push(['other', rails.splice(MOST_BANDS - 1).flatMap(([, rows]) => rows)]);
  let y = 2;
  return [...named.map(row => ({row, rows: [row]})), ...rails.map(([port, rows]) => ({port, rows: rows.sort(byName)}))].map((band, n) => {
    const height = band.row ? NAMED_LINE : Math.max(NAMED_LINE, Math.min(TALLEST_BAND, band.rows.length * 3));
    const parts = Math.min(band.rows.length, height);
    const edge = (part, whole) => Math.floor(part * whole / parts);
    const top = y += n === named.length && n > 0 ? 2 * BAND_GAP : 0;
    y += height + BAND_GAP;
    return {...band, top, height, lines: Array.from({length: parts}, (_, part) => ({
      rows: band.rows.slice(edge(part, band.rows.length), edge(part + 1, band.rows.length)), top: top + edge(part, height), bottom: top + edge(part + 1, height),
    }))};
  });
}

function hatchIn(context, colour) {
  const tile = html('canvas', {width: 5, height: 5}).getContext('2d');
  tile.fillStyle = colour;
  for (let n = 0; n < 5; ++n) tile.fillRect(n, 4 - n, 1, 1);
  return context.createPattern(tile.canvas, 'repeat');
}

function paint(panel, bands, width, height) {
  const canvas = html('canvas', {width, height});
  const context = canvas.getContext('2d');
  const colourOf = tone => getComputedStyle(document.body).getPropertyValue(`--${tone}`);
  const hatch = hatchIn(context, colourOf('unchecked'));
  const xOf = column => Math.min(width, column * incident.heat.step / incident.seconds * width);
  for (const line of bands.flatMap(band => band.lines)) {
    const layers = panel.layers.map(layer => ({colour: colourOf(layer.tone), levels: levelsOfLine(line.rows, layer, panel.isMean)}));
    for (let column = 0; column < incident.heat.columns; ++column) {
      // A cause wins from half of its victims' level.
      const {colour, levels} = layers.reduce((best, layer) => layer.levels[column] > best.levels[column] / 2 && (layer.levels[column] > 0 || best.levels[column] < 0) ? layer : best);
      if (levels[column] === 0) continue;
      context.fillStyle = levels[column] === NO_DATA ? hatch : colour;
      context.globalAlpha = levels[column] === NO_DATA ? 1 : panel.shade(Math.min(1, levels[column] / panel.full));
      const left = Math.round(xOf(column));
      context.fillRect(left, line.top, Math.max(1, Math.round(xOf(column + 1)) - left), line.bottom - line.top);
    }
  }
  return canvas;
}

// The port of that line which has the most there, and words for it.
function cellAt(event, panel, bands) {
  const box = event.currentTarget.getBoundingClientRect();
  const y = event.clientY - box.top;
  const line = bands.flatMap(band => band.lines).find(({top, bottom}) => y >= top && y < bottom);
  if (!line) return undefined;
  const {step, columns} = incident.heat;
  const column = Math.max(0, Math.min(columns - 1, Math.floor((event.clientX - box.left) / box.width * incident.seconds / step)));
  const levelOf = (row, {kinds}) => Math.max(...kinds.map(kind => seriesOf(row, kind)[column]));
  const weightOf = row => most(panel.layers, layer => levelOf(row, layer));
  const row = line.rows.reduce((best, other) => weightOf(other) > weightOf(best) ? other : best);
  const values = panel.layers.filter(layer => levelOf(row, layer) !== NO_DATA).map(layer => `${layer.words} ${panel.text(levelOf(row, layer))}`);
  return {row, text: `${row.name} at ${timeText(column * step)}: ${values.join(', ') || 'no data'}`};
}

function drawPanel(panel, bands, width, focus, chooseRow) {
  const height = bands.at(-1).top + bands.at(-1).height + 2;
  const box = (className, top, tall, from = 0, to = 1) => html('div', {
    class: className, style: `top: ${top}px; height: ${tall}px; left: ${from * 100}%; width: ${(to - from) * 100}%`,
  });
  const frames = bands.filter(band => band.row).flatMap(({row, top}) => row.causes.filter(cause => isFault(cause.severity) || cause === focus.cause).map(cause =>
    box('frame', top - 1, NAMED_LINE + 2, (cause.from ?? 0) / incident.seconds, (cause.to ?? incident.seconds) / incident.seconds)));
  return html('div', {class: 'panel', style: `width: ${width}px`},
    html('h3', {}, panel.title, html('span', {}, ` 0 to ${panel.text(panel.full)}`)),
    html('div', {class: 'keys'}, panel.layers.map(({tone, words}) => mark(tone, words))),
    html('div', {
      class: 'cells',
      pointermove: event => event.currentTarget.setAttribute('title', cellAt(event, panel, bands)?.text ?? ''),
      click: event => [cellAt(event, panel, bands)].filter(Boolean).forEach(({row}) => chooseRow(row)),
    }, bands.map(band => box('band', band.top, band.height)), paint(panel, bands, width, height), frames),
    html('div', {class: 'axis'}, ticksFor(width).filter(({part}) => part * width < width - 28).map(({part, label}) => html('span', {style: `left: ${part * 100}%`}, label))));
}

function drawLabels(bands, width, focus, chooseRow) {
  const letters = Math.floor(width / LETTER) - 1;
  return html('div', {class: 'labels', style: `width: ${width}px`}, bands.map(({row, port, rows, top, height}) => {
    const style = `top: ${top}px; line-height: ${height}px`;
    if (!row) return html('div', {style}, shortened(`${port || 'no port'} \u00d7 ${count(rows.length)}`, letters));
    const worst = worstOf(row.causes.map(cause => cause.severity));
    const name = row.name.length > letters && row.name !== row.port ? `${row.host.split('.')[0]} ${row.port}` : row.name;
    return control('div', {style, title: row.name, class: `${isFault(worst) ? `blamed ${worst}` : ''} ${focus.rows?.includes(row) ? 'ring' : ''}`},
      () => chooseRow(row), shortened(name, letters));
  }));
}

function addHeatMap(chooseRow) {
  let focus = {};
  const heat = {
    element: byId('heat'),
    draw(width) {
      const bands = layOutBands(focus.rows ?? []);
      const isAbreast = width >= LABEL_WIDTH + PANELS.length * (NARROWEST_PANEL + GUTTER);
      const labels = Math.min(LABEL_WIDTH, Math.floor(width * 0.4));
      const each = Math.floor((width - labels) / (isAbreast ? PANELS.length : 1)) - (isAbreast ? GUTTER : 0);
      const hadFocus = heat.element.contains(document.activeElement) && document.activeElement.title;
      fill(heat.element, (isAbreast ? [PANELS] : PANELS.map(panel => [panel])).map(panels =>
        html('figure', {}, drawLabels(bands, labels, focus, chooseRow), panels.map(panel => drawPanel(panel, bands, each, focus, chooseRow)))));
      [...heat.element.querySelectorAll('.labels [title]')].find(label => label.title === hadFocus)?.focus({preventScroll: true});
    },
    light(chosen) {
      const hasChanged = chosen.rows !== focus.rows;
      focus = chosen;
      if (hasChanged) redraw(heat);
    },
  };
  addPicture(heat);
  addShortcut('Heat map', () => goTo(heat.element.closest('section')));
}

