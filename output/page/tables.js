// Sortable tables. Each shows a few hundred rows at a time, but sorts, filters, prints and saves all.
//
// A table has `rows`, `columns`, the text for `empty`, and perhaps a `label` and something `above` it. With
// `isOnPaper`, a long one prints only those rows, unless it is filtered.
// A column has a `title` and `text`, which is undefined where nothing is known. `order` is a number that sorts the
// largest first, `cell` an element in place of the text, and `unit` says that the number is what is saved.

const ROWS_AT_ONCE = 200;
const collator = new Intl.Collator('en', {numeric: true});
let shownTable;

const absenceIn = column => column.absent ?? 'not read';

function drawRows(rows, columns) {
  const cellOf = (row, column) => {
    const text = column.text(row);
    return text === undefined ? html('span', {class: 'absent'}, absenceIn(column)) : column.cell?.(row) ?? text;
  };
  return html('tbody', {}, rows.map(row =>
    html('tr', {}, columns.map(column => html('td', {class: column.class, 'data-title': column.title}, cellOf(row, column))))));
}

const drawPlainTable = (rows, columns, id) => html('table', {id},
  html('thead', {}, html('tr', {}, columns.map(column => html('th', {class: column.class}, column.title)))), drawRows(rows, columns));

// Filtered and sorted. What is not known goes last, whichever way the rest runs.
function rowsOf({rows, columns, filter, sortedBy, isReversed}) {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = row => {
    const text = columns.map(column => column.text(row) ?? absenceIn(column)).join(' ').toLowerCase();
    return words.every(word => text.includes(word));
  };
  const compare = sortedBy.order ? (a, b) => b - a : collator.compare;
  return (words.length > 0 ? rows.filter(fits) : rows).map(row => [(sortedBy.order ?? sortedBy.text)(row), row])
    .sort(([a], [b]) => a === undefined || b === undefined ? (a === undefined) - (b === undefined) : compare(a, b) * (isReversed ? -1 : 1))
    .map(([, row]) => row);
}

function drawHeading(table, column, position) {
  const isSorted = column === table.sortedBy;
  return html('th', {
    class: column.class, 'aria-sort': !isSorted ? undefined : Boolean(column.order) === table.isReversed ? 'ascending' : 'descending',
  }, control('span', {}, () => {
    Object.assign(table, {sortedBy: column, isReversed: isSorted && !table.isReversed});
    showTable();
    document.querySelectorAll('#rows th span')[position].focus();
  }, column.title));
}

function showMoreRows() {
  const shown = shownTable.limit;
  shownTable.limit *= 4;
  showTable();
  dress(byId('rows').tBodies[0].rows[shown], {tabindex: -1}, []).focus();
}

function showTable() {
  const table = shownTable;
  const filter = table.filter.trim();
  const isCut = frame.isPrinting && table.isOnPaper && !filter && table.rows.length > ROWS_AT_ONCE;
  const rows = rowsOf(table).filter(row => !isCut || table.isOnPaper(row));
  const limit = frame.isPrinting ? Infinity : table.limit;
  byId('save').disabled = rows.length === 0;
  fill(byId('table'), filter && hint(`${count(rows.length)} of ${plural(table.rows.length, 'row')} with \u201c${filter}\u201d.`),
    isCut && hint(`${plural(table.rows.length - rows.length, 'row')} without a part in a cause are not printed.`),
    rows.length === 0 ? !filter && !isCut && hint(table.empty) : [
      table.above?.(rows),
      html('table', {id: 'rows'}, html('thead', {}, html('tr', {}, table.columns.map((column, n) => drawHeading(table, column, n)))),
        drawRows(rows.slice(0, limit), table.columns)),
      rows.length > limit && hint(`${count(limit)} of ${count(rows.length)} rows. `, jump('Show more', showMoreRows)),
    ]);
}

// As output/table.cpp writes one, so that no name is taken for a formula.
function csvCell(value = '') {
  if (typeof value === 'number') return value;
  const cell = /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
  return /[,;"]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

function saveTable() {
  const {columns, name} = shownTable;
  const lines = [
    columns.map(column => column.unit ? `${column.title} (${column.unit})` : column.title),
    ...rowsOf(shownTable).map(row => columns.map(column => (column.unit === undefined ? column.text : column.order)(row))),
  ];
  // Without the mark, Excel does not take it for UTF-8.
  const file = new Blob(['\ufeff', ...lines.map(cells => cells.map(csvCell).join(',') + '\n')], {type: 'text/csv'});
  html('a', {href: URL.createObjectURL(file), download: `${name.toLowerCase()}.csv`}).click();
}

// Each keeps its own filter and order.
function addTables(tables, first) {
  for (const [name, table] of Object.entries(tables)) {
    Object.assign(table, {name, filter: '', sortedBy: table.columns[0], isReversed: false, limit: ROWS_AT_ONCE});
    addShortcut(name, () => {
      press(name);
      goTo(byId('tables'));
    });
  }
  byId('tables').hidden = false;
  shownTable = tables[first];
  const labels = Object.fromEntries(Object.values(tables).map(({name, label}) => [name, label ? `${name} (${label})` : name]));
  const press = drawChoice(byId('tabs'), labels, first, name => {
    shownTable = tables[name];
    byId('filter').value = shownTable.filter;
    showTable();
  });
  byId('filter').addEventListener('input', () => {
    Object.assign(shownTable, {filter: byId('filter').value, limit: ROWS_AT_ONCE});
    showTable();
  });
  byId('save').addEventListener('click', saveTable);
}

