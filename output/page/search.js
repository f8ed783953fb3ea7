// Finds what a person types or pastes: any name that this page, rdmastat's text or another tool has for it.

// A range with more is no list of a cluster's hosts.
const LONGEST_RANGE = 100000;

// "gpu[01-03,7],login1" gives four names.
function expandHosts(list) {
  return (list.match(/(?:[^,[]|\[[^\]]*\])+/g) ?? []).flatMap(name => {
    const [, head, ranges, tail] = name.trim().match(/^([^[ ]*)\[([\d,-]+)\]([^[]*)$/) ?? [];
    if (!ranges) return name.trim();
    return ranges.split(',').flatMap(range => {
      const [first, last = first] = range.split('-');
      return Array.from({length: Math.min(last - first + 1, LONGEST_RANGE)},
        (_, n) => head + String(Number(first) + n).padStart(first.length, '0') + tail);
    });
  });
}

// Those whose name is "HOST" or "HOST DEVICE", with a colon for the blank too. A whole name wins over a part, so
// that gpu1 does not bring up gpu10 to gpu19. Either side may have a domain.
function findByName(items, nameOf, text) {
  const wordsOf = name => name.toLowerCase().split(/[\s:]+/);
  const [list, ...device] = wordsOf(text);
  const hosts = expandHosts(list);
  for (const spelling of [name => name, name => /^[\d.]+$/.test(name) ? name : name.split('.')[0]]) {
    const wanted = new Set(hosts.map(spelling));
    const found = items.filter(item => {
      const [host, ...rest] = wordsOf(nameOf(item));
      return wanted.has(spelling(host)) && device.every((word, n) => word === rest[n]);
    });
    if (found.length > 0) return found;
  }
  return [];
}

function findByPart(items, nameOf, text) {
  const words = text.toLowerCase().split(/\s+/);
  return items.filter(item => words.every(word => nameOf(item).toLowerCase().includes(word)));
}

// A node's GUID or a port's, as 0x2c9..., 0002:c903:..., ibnetdiscover's H-0002c9..., or the end of a GID.
function findByGuid(text) {
  const [, prefix, groups] = text.match(/^(fe80::)?((?:[0-9a-f]{1,4}:){3,7}[0-9a-f]{1,4})$/) ?? [];
  const isGid = prefix || /:[0-9a-f]{3}/.test(groups);
  const digits = (isGid ? groups.split(':').map(group => group.padStart(4, '0')).join('') : text.replace(/^0x|^[hs]-|:/g, '')).slice(-16);
  if (!/^[0-9a-f]{6,}$/.test(digits)) return [];
  return nodes.filter(node => [node.guid, ...node.port_guids ?? []].some(guid => guid?.includes(digits)));
}

function findNamedNodes(text) {
  const whole = nodes.filter(node => [node.name, node.description].some(name => name?.toLowerCase() === text));
  if (whole.length > 0) return whole;
  const named = findByName(nodes, node => node.name, text);
  return named.length > 0 ? named : findByGuid(text);
}

// "leaf0/33", "leaf0/33 [1/17/1]" or "leaf0/1/17/1". A node's name may have slashes too.
function findPorts(text) {
  for (const {index} of text.matchAll(/\//g)) {
    const port = text.slice(index + 1).trim();
    const name = text.slice(0, index).trim();
    const named = findNamedNodes(name);
    const ends = (named.length > 0 ? named : findByPart(nodes, node => node.name, name)).flatMap(node => {
      const number = /^\d+( \[.*)?$/.test(port) ? parseInt(port) : node.labels?.findIndex(label => label && label.toLowerCase() === port);
      return number >= 0 && number < 256 ? [{node, port: number}] : [];
    });
    if (ends.length > 0) return ends;
  }
  return [];
}

// Returns nodes, each with a `port` if one was named. A link is found by its first end.
function findInFabric(query) {
  const text = query.toLowerCase();
  const firstEnd = text.split(/ \(to | \u2194 /)[0].replace(/:$/, '');
  const lid = Number(text.match(/^(?:lid\s*)?(\d{1,5}|0x[0-9a-f]{1,4})$/)?.[1]);
  const named = findNamedNodes(firstEnd);
  const ports = named.length > 0 ? [] : findPorts(firstEnd);
  if (ports.length > 0) return ports;
  const others = () => [...nodes.filter(node => node.lids?.includes(lid)), ...findByPart(nodes, node => node.name, text)];
  return unique(named.length > 0 ? named : others()).map(node => ({node}));
}

