// The traffic of jobs over time, and under it a lane for each cause.

const {incident} = facts;
const MOST_CURVES = 5, MOST_LANES = 8, LANE = 18;
const LEVEL_DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const NO_DATA = -1, TOP_LEVEL = LEVEL_DIGITS.length - 1;

// Reads what levels.h describes.
function levelsIn(text) {
  const digits = text.replace(/(.)\((\d+)\)/g, (_, digit, run) => digit.repeat(run));
  const levels = new Int8Array(digits.length);
  for (let n = 0; n < digits.length; ++n) levels[n] = LEVEL_DIGITS.indexOf(digits[n]);
  return levels;
}

const timeText = seconds => incident.times[Math.min(Math.floor(seconds / incident.step), incident.times.length - 1)];
const roughly = number => count(Number(number.toPrecision(2)));

// As many as have room for their labels.
function ticksFor(width) {
  const {ticks, seconds} = incident;
  const pitch = ticks.length > 1 ? (ticks[1][0] - ticks[0][0]) / seconds * width : Infinity;
  const every = Math.max(1, Math.ceil((most(ticks, ([, label]) => label.length) * 7 + 12) / pitch));
  return ticks.filter((_, n) => n % every === 0).map(([time, label]) => ({part: time / seconds, label}));
}

// 1, 2 or 5 times a power of ten, of which a few reach `highest`.
function roundStep(highest) {
  const power = 10 ** Math.floor(Math.log10(highest / 4));
  return [1, 2, 5, 10].map(factor => factor * power).find(step => step * 4 >= highest);
}

function pathOfCurve({highest, levels}, xOf, yOf) {
  return [...levelsIn(levels)].map((level, n, all) => {
    if (level === NO_DATA) return '';
    const [x, y] = [xOf(Math.min((n + 0.5) * incident.step, incident.seconds)), yOf(level / TOP_LEVEL * highest)].map(at => at.toFixed(1));
    return n > 0 && all[n - 1] !== NO_DATA ? `L${x} ${y}` : `M${x} ${y}h0`;
  }).join('');
}

// A bar from its start to its end, with its number, and a diamond for each consequence that has a time.
function drawLane(cause, y, xOf, isChosen, action) {
  const [from, to] = [xOf(cause.from), xOf(cause.to)];
  return svg('g', {class: `event ${cause.severity}`, click: action},
    svg('title', {}, `${cause.when}: ${cause.message}`),
    svg('rect', {class: 'bar', x: from, y: y - 3, width: to - from, height: 6}),
    cause.effects.map(([time, text]) =>
      svg('path', {class: 'effect', d: `M${xOf(time)} ${y - 6}l6 6l-6 6l-6 -6z`}, svg('title', {}, text))),
    svg('circle', {cx: from - 8, cy: y, r: 8}), svg('text', {x: from - 8, y}, cause.number),
    isChosen && svg('circle', {class: 'chosen', cx: from - 8, cy: y, r: 10}));
}

function addTimeline(chooseIncident) {
  let focus = {};
  const timeline = {
    element: byId('timeline'),
    draw(width) {
      const jobs = (focus.jobs?.length > 0 ? focus.jobs : incident.jobs).slice(0, MOST_CURVES);
      const curves = jobs.length > 0 ? jobs : [{name: 'all hosts', curve: incident.all_hosts}];
      const timed = incident.causes.filter(cause => cause.from !== undefined);
      const step = roundStep(Math.max(1, most(curves, ({curve}) => curve.highest)));
      const lines = Math.ceil(Math.max(1, most(curves, ({curve}) => curve.highest)) / step);
      const [left, right, top, bottom] = [44, width - 26, 8, 128];
      const xOf = seconds => left + seconds / incident.seconds * (right - left);
      const yOf = gbps => bottom - gbps / (lines * step) * (bottom - top);
      const laneOf = n => bottom + 32 + n % MOST_LANES * LANE;
      const height = bottom + 26 + Math.min(timed.length, MOST_LANES) * LANE;
      fill(byId('curves'), curves.map(({name}, n) => mark(`curve${n}`, name)),
        incident.job_count > curves.length && html('span', {class: 'absent'}, `of ${count(incident.job_count)} jobs`),
        html('span', {class: 'absent'}, `Times are ${incident.zone}`));
      fill(timeline.element, svg('svg', {width, height, viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': 'Traffic over time. The causes have its events.'},
        Array.from({length: lines + 1}, (_, n) => [
          svg('path', {class: 'rule', d: `M${left} ${yOf(n * step)}H${right}`}),
          svg('text', {class: 'caption value', x: left - 5, y: yOf(n * step)}, count(n * step))]),
        ticksFor(right - left).map(({part, label}) => [
          svg('path', {class: 'rule', d: `M${xOf(part * incident.seconds)} ${top}V${bottom + 4}`}),
          svg('text', {class: 'caption tick', x: xOf(part * incident.seconds), y: bottom + 13}, label)]),
        timed.slice(0, MOST_LANES).map((cause, n) => cause.from > 0 &&
          svg('path', {class: `onset ${cause.severity}`, d: `M${xOf(cause.from)} ${top}V${laneOf(n)}`})),
        curves.map(({curve}, n) => svg('path', {class: `curve curve${n}`, d: pathOfCurve(curve, xOf, yOf)})).reverse(),
        timed.map((cause, n) => drawLane(cause, laneOf(n), xOf, cause === focus.cause, () => chooseIncident(cause))).reverse()));
    },
    light(chosen) {
      const hasChanged = chosen.cause !== focus.cause || chosen.jobs !== focus.jobs;
      focus = chosen;
      if (hasChanged) redraw(timeline);
    },
  };
  addPicture(timeline);
}

