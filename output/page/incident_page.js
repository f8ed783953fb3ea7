// The page of `report`: its verdict and causes, what its panel says of a cause, host or job, and its tables.

function joinCauses() {
  const rowsIn = runs => runs.flatMap((first, n) => n % 2 === 0 ? portRows.slice(first, first + runs[n + 1]) : []);
  incident.causes.forEach((cause, n) => {
    Object.assign(cause, {
      number: n + 1, rows: rowsIn(cause.at), victims: rowsIn(cause.affected), jobs: cause.jobs.map(job => incident.jobs[job]).filter(Boolean),
      onMap: focusOf([{at: cause.ends ?? []}]),
    });
    for (const row of cause.rows) row.causes.push(cause);
    for (const row of cause.victims) row.victimOf.push(cause);
  });
}

const drawIncidents = list => drawSome(list, some => some.map(cause =>
  drawEntry(cause.severity, [cause.check, cause.when].filter(Boolean).join(', '), () => chooseIncident(cause),
    html('span', {}, html('b', {class: 'number'}, cause.number), ' ', cause.message),
    cause.lines.map(([label, text]) => html('span', {class: 'line'}, html('i', {}, `${label} `), text)))));

const rowCell = row => jump(row.name, () => chooseHost(row));
const drawRowList = (title, rows) => rows.length > 0 && [html('h3', {}, title), drawSome(rows, some => some.map(row => html('p', {}, rowCell(row))))];
const shareColumn = (title, kinds) => ({
  title, unit: '%', class: 'number whole', absent: 'no data',
  order: row => peakOf(row, kinds) === NO_DATA ? undefined : percentOf(peakOf(row, kinds)),
  text: row => peakOf(row, kinds) === NO_DATA ? undefined : percentText(peakOf(row, kinds)),
});
const GBPS_COLUMN = {title: 'Gb/s', text: row => row.gbps?.toFixed(1), order: row => row.gbps, unit: '', class: 'number whole', absent: 'no data'};
const ERRORS_COLUMN = {title: 'Errors', text: row => row.errors?.toLocaleString('en'), order: row => row.errors, unit: '', class: 'number whole', absent: 'no data'};

// A victim is not to be drained, and so is never coloured as a fault.
function partOf(row) {
  const worst = worstOf(row.causes.map(cause => cause.severity));
  if (isFault(worst)) return {tone: worst, words: worst === 'unknown' ? 'not seen' : 'cause', rank: rankOf(worst)};
  if (row.victimOf.length > 0) return {tone: 'note', words: 'affected', rank: 2};
  return row.causes.length > 0 ? {tone: 'note', words: 'note', rank: 1} : {tone: 'ok', words: 'no finding', rank: 0};
}

function chooseIncident(cause) {
  choose({cause, rows: cause.rows, jobs: cause.jobs, ...cause.onMap}, `${cause.number}: ${cause.message}`, cause.when && hint(cause.when),
    drawRowList(plural(cause.rows.length, 'port'), cause.rows), drawRowList(`${count(cause.victims.length)} affected`, cause.victims));
}

function chooseRows(rows, title) {
  const [own, followed] = [row => row.causes, row => row.victimOf].map(causesOf => unique(rows.flatMap(causesOf)));
  const columns = [
    {title: 'Port', text: row => row.name, cell: row => mark(partOf(row).tone, row.name)}, GBPS_COLUMN, ERRORS_COLUMN,
  ];
  const adapters = () => unique(unique(rows.map(row => row.host)).flatMap(host => findByName(nodes, node => node.name, host)));
  choose(rows.length <= MOST_LIT_BY_SEARCH ? {rows, nodes: adapters()} : {}, title, drawIncidents(own),
    followed.length > 0 && html('h3', {}, 'Affected by'), drawIncidents(followed), drawSome(rows, some => drawPlainTable(some, columns)));
}

const chooseHost = ({host}) => chooseRows(portRows.filter(row => row.host === host), host);

function chooseOnMap(focus, title, lines) {
  const isThere = ({onMap}) => onMap.links.some(link => [...focus.links ?? [], ...focus.neighbours ?? []].includes(link)) ||
    onMap.nodes.some(node => focus.nodes?.includes(node));
  choose(focus, title, lines.filter(Boolean).map(line => hint(line)), drawIncidents(incident.causes.filter(isThere)));
}
const chooseSwitch = node => chooseOnMap({nodes: [node], neighbours: node.links}, node.name, [roleOf(node), node.hosts]);

function chooseCable(link) {
  const adapter = nodesOf(link).find(node => !isSwitch(node));
  const rows = adapter ? findByName(portRows, row => row.name, adapter.name) : [];
  chooseOnMap({links: [link], rows}, 'Link', [linkText(link)]);
}

function chooseJob(job) {
  choose({jobs: [job]}, job.name, hint(`${job.hosts}, ${job.from} to ${job.to}`),
    drawIncidents(incident.causes.filter((cause, n) => n === job.cause || cause.jobs.includes(job))));
}

function searchIncident(query) {
  const text = query.toLowerCase();
  const named = findByName(portRows, row => row.name, text.replace(/\/1$/, ''));
  const job = incident.jobs.find(({name}) => [name, name.split(/[ :]/).at(-1)].some(word => word.toLowerCase() === text));
  if (job && named.length === 0) return chooseJob(job);
  const rows = named.length > 0 || findNamedNodes(text).length > 0 ? named : findByPart(portRows, row => row.name, text);
  const hosts = unique(rows.map(row => row.host));
  if (rows.length > 0) return chooseRows(rows, hosts.length === 1 ? hosts[0] : plural(hosts.length, 'host'));
  const found = findInFabric(query);
  const link = found.length === 1 && linkAt.get(portKey([found[0].node.index, found[0].port]));
  if (found.length === 1) return link ? chooseCable(link) : chooseSwitch(found[0].node);
  choose({}, 'No such host or job is on this page', hint('The table of ports has the names.'));
}

const incidentTables = () => ({
  Ports: {
    rows: portRows,
    label: count(portRows.length),
    isOnPaper: row => partOf(row).rank > 1,
    columns: [
      {title: 'Part', text: row => partOf(row).words, order: row => partOf(row).rank, cell: row => mark(partOf(row).tone, partOf(row).words)},
      {title: 'Port', text: row => row.name, cell: rowCell},
      GBPS_COLUMN, ERRORS_COLUMN, shareColumn('Most held up', [HELD, MARKED]), shareColumn('Most pausing', [PAUSING]),
    ],
  },
  Jobs: {
    rows: incident.jobs,
    label: count(incident.jobs.length),
    empty: 'No job ran in this period.',
    columns: [
      {title: 'Verdict', text: job => job.status, order: job => rankOf(job.status), cell: job => mark(job.status, job.status)},
      {title: 'Job', text: job => job.name, cell: job => jump(job.name, () => {
        chooseJob(job);
        goTo(byId('timeline').closest('section'));
      })},
      {title: 'Hosts', text: job => job.hosts},
      {title: 'From', text: job => job.from, order: job => -job.start, class: 'whole'},
      {title: 'To', text: job => job.to, class: 'whole'},
      {...GBPS_COLUMN, title: 'Gb/s a host'},
      {title: 'Cause', text: job => incident.causes[job.cause]?.message, absent: 'none', class: 'long'},
    ],
  },
});

function showPeriod() {
  const {heat, jobs, job_count, cause_count} = incident;
  const omitted = [[cause_count - incident.causes.length, 'of the mildest causes'], [job_count - jobs.length, 'of the jobs'], [heat.left_out, 'of the hosts']]
    .filter(([number]) => number > 0).map(([number, words]) => `${count(number)} ${words}`).concat(facts.has_fabric && !facts.nodes ? 'the map' : []);
  fill(byId('coverage'), html('h2', {}, 'What was looked at'),
    html('p', {}, incident.host_count > 0 ? `The recordings of ${plural(incident.host_count, 'host')}.` :
      'The job\'s log, and no recording. With the hosts\' recordings, this page also has their traffic and errors.'),
    incident.host_count > 0 && hint(`A column of the heat map is ${uptimeText(heat.step)}. Traffic is the mean of both directions. A port is held up while it waits to ` +
      'send, is paused, or gets ECN marks. One that pauses its switch holds up others.'),
    facts.map_date && hint(`The map is of ${facts.map_date}.`),
    omitted.length > 0 && html('p', {class: 'finding warning'}, `To keep this page small, it lacks ${omitted.join(' and ')}. 'rdmastat -d report' prints all.`));
}

function showIncidentPage() {
  joinCauses();
  showVerdict(incident.scope, incident.status, incident.counts, [incident.scope]);
  showCauses(incident.causes, drawIncidents, 'Nothing to act on');
  showPeriod();
  Object.assign(byId('search'), {placeholder: 'Find a host, port or job  ( / )', hidden: portRows.length + nodes.length === 0});
  if (portRows.length > 0) {
    addTimeline(chooseIncident);
    addHeatMap(chooseHost);
  }
  if (nodes.length > 0) addMap(chooseSwitch, chooseCable, {...COLOURINGS.Health, tones: {...HEALTH_WORDS, unchecked: 'no cause seen', note: 'note'}});
  if (portRows.length > 0) addTables(incidentTables(), 'Ports');
  listen(searchIncident);
}

