// What surrounds the pictures: the verdict, the causes, the panel for what is chosen, the keys, and printing.

const MOST_IN_PANEL = 20;

// Pictures are laid out for this width on paper, whatever the window has.
const PAPER_WIDTH = 960;

const frame = {isPrinting: false, opener: undefined, pictures: []};

// A picture has an `element`, `draw(width)`, and `light(focus)` to mark what is chosen.
function addPicture(picture) {
  frame.pictures.push(picture);
  picture.element.closest('section').hidden = false;
  new ResizeObserver(() => requestAnimationFrame(() => picture.width !== widthOf(picture) && redraw(picture))).observe(picture.element);
}
const widthOf = picture => frame.isPrinting ? PAPER_WIDTH : Math.max(280, picture.element.clientWidth);
function redraw(picture) {
  picture.width = widthOf(picture);
  picture.draw(picture.width);
}

// Buttons of which one is pressed. Returns the function that presses one.
function drawChoice(element, labels, pressed, action) {
  const press = name => {
    for (const button of element.children) button.setAttribute('aria-pressed', button.dataset.name === name);
    action(name);
  };
  fill(element, Object.entries(labels).map(([name, label]) =>
    html('button', {'aria-pressed': name === pressed, 'data-name': name, click: () => press(name)}, label)));
  return press;
}

// The keyboard goes on from there.
function goTo(section) {
  section.focus({preventScroll: true});
  section.scrollIntoView();
}
const addShortcut = (name, action) => byId('shortcuts').append(jump(name, action));

function showVerdict(title, status, verdict, origin) {
  document.title = `${status.toUpperCase()}: ${title}`;
  document.querySelector('header').className = status;
  fill(byId('status'), status.toUpperCase());
  fill(byId('verdict'), verdict);
  fill(byId('origin'), origin.filter(Boolean).join(' \u00b7 '));
}

function drawEntry(severity, kind, action, ...lines) {
  const attributes = {class: `finding ${severity}`};
  const children = [html('span', {class: 'kind'}, html('b', {}, severity), ` ${kind}`), lines];
  return action ? control('div', attributes, action, children) : html('div', attributes, children);
}

function showCauses(causes, drawList, ifNone) {
  const [faults, notes] = [true, false].map(wanted => causes.filter(cause => isFault(cause.severity) === wanted));
  fill(byId('causes'), html('h2', {}, faults.length > 0 ? 'What is wrong' : ifNone), drawList(faults),
    notes.length > 0 && html('h2', {}, 'Worth knowing'), drawList(notes));
}

// The first few, and a way to the rest. `drawList` gives the elements for some of them.
function drawSome(items, drawList, size = MOST_IN_PANEL) {
  const rest = items.slice(size);
  const more = rest.length > 0 && hint(jump(`and ${count(rest.length)} more`, () => {
    const part = html('div', {tabindex: -1}, drawSome(rest, drawList, size * 5));
    more.replaceWith(part);
    part.focus({preventScroll: true});
  }));
  return [drawList(items.slice(0, size)), more];
}

function drawFacts(named) {
  const known = Object.entries(named).filter(([, value]) => value !== undefined);
  return hint(known.map(([name, value]) => `${name} ${value}`.trim()).join(' \u00b7 '));
}

// Marks `focus` in the pictures, and tells of it in the panel. Without a title the panel closes.
function choose(focus, title, ...details) {
  const panel = byId('details');
  const wasInPanel = panel.contains(document.activeElement);
  if (!wasInPanel) frame.opener = document.activeElement;
  for (const picture of frame.pictures) picture.light(focus);
  panel.hidden = !title;
  fill(panel, html('div', {class: 'bar'}, html('h2', {}, title),
    html('span', {class: 'controls'}, firstMark() && jump('Show', showChosen), jump('Close (Esc)', chooseNothing))), details);
  panel.scrollTop = 0;
  if (wasInPanel) (title ? panel : frame.opener).focus({preventScroll: true});
  // Someone who is working down a table keeps their place, and so does a cause that scrolls with the page.
  const staysPut = byId('tables').contains(frame.opener) || (byId('causes').contains(frame.opener) && isNarrow());
  if (!staysPut) showChosen();
}

function chooseNothing() {
  byId('search').value = '';
  choose({});
}

const isNarrow = () => getComputedStyle(document.querySelector('aside')).position === 'static';
const firstMark = () => document.querySelector('.ring');

function showChosen() {
  const top = isNarrow() ? 0 : document.querySelector('header').offsetHeight;
  const bottom = isNarrow() && !byId('details').hidden ? byId('details').getBoundingClientRect().top : innerHeight;
  const isInSight = ring => ring.getBoundingClientRect().top >= top && ring.getBoundingClientRect().bottom <= bottom;
  // Someone who is typing must see the field.
  if (!firstMark() || (isNarrow() && document.activeElement === byId('search'))) return;
  if ([...document.querySelectorAll('.ring')].some(isInSight)) return;
  scrollBy(0, firstMark().getBoundingClientRect().top - (top + bottom) / 2);
}

function drawAll() {
  frame.pictures.forEach(redraw);
  if (shownTable) showTable();
}

function listen(search) {
  byId('search').addEventListener('input', () => {
    const query = byId('search').value.trim();
    if (query) search(query);
    else choose({});
  });
  addEventListener('keydown', event => {
    if (event.key === 'Escape' && event.target !== byId('filter')) chooseNothing();
    if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    byId('search').focus();
  });
  // The first half of a double click may have put something else under the pointer.
  let lastTarget;
  addEventListener('click', event => {
    if (event.detail > 1 && event.target !== lastTarget) event.stopPropagation();
    else lastTarget = event.target;
  }, true);
  for (const [name, isPrinting] of [['beforeprint', true], ['afterprint', false]]) {
    addEventListener(name, () => {
      frame.isPrinting = isPrinting;
      drawAll();
    });
  }
  const header = document.querySelector('header');
  new ResizeObserver(() => document.body.style.setProperty('--header', `${header.getBoundingClientRect().height}px`)).observe(header);
}

