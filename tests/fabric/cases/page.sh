# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets $out and $status.
# fabric report, in a browser.
# shellcheck source=/dev/null
source "$checkout/tests/fabric/browser.sh"

markup='</script><img src=x onerror=document.title=1>'
simulate < <(fat_tree 3 4 2 | sed 's/^h5 leaf1$/& 4xEDR/' | wire | sed "s|\"h7 mlx5_0\"|\"$markup\"|")
start_manager
succeeds fabric report well.html interval 0.1 skip link-speed
browse well.html <<'END'
see('verdict', texts('#status, #verdict, #origin'));
see('legend', texts('#legend .mark'));
see('rows', [...new Set(all('.switch rect').sort((a, b) => a.y.baseVal.value - b.y.baseVal.value)
  .map(rect => rect.y.baseVal.value + rect.nextSibling.textContent.slice(0, 4)))].map(row => row.slice(-4)));
see('folded', texts('.caption'));
see('squares', all('.square.ok').length);
see('coverage', texts('#coverage'));
see('fetched', performance.getEntriesByType('resource').length + all('[src], [href]').length);
click('#colouring button', 'Load');
see('load', texts('#legend .mark'));
click('#tabs button', 'Firmware');
see('firmware', texts('#versions tbody td:last-child'));
END
saw verdict 'OK|no findings*|* checks on 17 nodes and 18 links*live*UTC'
saw legend 'no finding (18)'
saw rows spin,leaf
saw folded '4 hosts|h\[0-3]|*|h\[8-11]'
saw squares 12
saw coverage '*Ran (*): *no node gave data for (2): firmware, temperatureNot asked for (*): *link-speed*routing*'
saw fetched 0
saw load 'under 10% (18)'
saw firmware 'not read*'

fabric snapshot monday.json
console 'PerformanceSet "leaf1"[4] PortCounters.SymbolErrorCounter=120'
console 'Unlink "leaf2"[1]'
console 'Unlink "leaf0"[6]'
route_once
run fabric report ill.html since monday.json skip ber
equal 'the status of the check' 2 "$status"
contains 'its text' 'CRITICAL: 2 critical, * warnings' "$out"
browse ill.html <<'END'
see('causes', texts('#causes .kind'));
see('legend', texts('#legend .mark'));
see('lost', [all('.wire.critical.down').length, all('.square.critical.down').length]);
see('markup', [document.title, all('img').length]);
click('#causes .finding', 'warning counter');
see('cause', texts('#details .finding') + all('.ring').length);
type('#search', 'H1');
see('host', texts('#details h2, #details td') + all('.ring').length);
click('#details .jump', 'leaf0/2');
see('ports', all('#details tr').length);
type('#search', 'h8');
see('gone', texts('#details h2, #details .finding'));
dispatchEvent(new KeyboardEvent('keydown', {key: 'Escape'}));
see('closed', [all('#details')[0].hidden, all('.ring').length]);
click('.square.critical');
see('square', texts('#details h2, #details > p:not(.hint)'));

click('#tabs button', 'Links');
see('worst first', texts('#rows td:first-child'));
click('#rows th span', 'New errors');
see('most errors', texts('#rows tbody tr:first-child td'));
click('#rows th span', 'New errors');
see('unknown last', texts('#rows tbody tr:is(:first-child, :last-child) td:last-child'));
type('#filter', 'edr');
see('filtered', texts('#rows td:nth-child(3)'));
type('#filter', 'h8');
see('far end', texts('#rows td:nth-child(3)'));
click('#tabs button', 'Findings');
see('own filter', [find('#filter').value, all('#rows tbody tr').length > 3]);
see('counts', texts('#origin, #tabs button'));

// The panel moves no cause, and the second click of two is for nothing else.
see('double click', await atBothWidths(async () => {
  const cause = find('#causes .finding', 'warning counter');
  cause.scrollIntoView({block: 'end'});
  const before = middleOf(cause);
  await tap(before, 2);
  return [String(middleOf(cause)) === String(before), texts('#details .finding').includes('symbol_error rose')];
}));
see('copied', await atBothWidths(async () => {
  find('#causes h2').scrollIntoView({block: 'nearest'});
  const [start] = find('#causes .finding span:nth-child(2)').getClientRects();
  await mouse('mousePressed', start.left, start.top + 8);
  await mouse('mouseMoved', start.left + 100, start.top + 8);
  await mouse('mouseReleased', start.left + 100, start.top + 8);
  return [String(getSelection()).slice(0, 4), find('#details').hidden];
}));
see('what', await atBothWidths(() =>
  [isTooWide(), all('#rows td.long').every(cell => cell.offsetWidth > 250 && cell.getBoundingClientRect().right <= innerWidth)]));
const reachesMap = async () => {
  await tap(middleOf(find('nav .jump', 'Map')));
  return all('.switch rect').every(isSeen);
};
see('map', await atBothWidths(reachesMap));
await resize(960, 700);
scrollTo(0, 0);
see('map at 960', await reachesMap());

click('#tabs button', 'Links');
type('#filter', 'leaf1/');
type('#search', 'h1');
see('printed', await atBothWidths(async () => {
  type('#search', 'h1');
  const sheets = await print();
  return [/h1 mlx5_0\s+adapter/, /of 18 rows with .leaf1\//, /Links:.*no finding[^]*spine0[^]*leaf0/].map(text => sheets.some(sheet => text.test(sheet)));
}));
END
saw causes 'critical link-state|critical link-state|warning *|warning *'
saw legend 'critical (2 down)|warning (2)|no finding (14)'
saw lost 1,1
saw markup 'CRITICAL: fabric report,0'
saw cause "*leaf1/4 (to $markup/1): symbol_error rose by 120*Reseat*1"
saw host 'h1 mlx5_0|1|leaf0/2|4xHDR|*%1'
saw ports 6
saw gone 'Only in findings|*h8 mlx5_0*is gone*'
saw closed true,0
saw square 'Port without a link|leaf2/1|h8 mlx5_0/1 (missing)'
saw 'worst first' 'critical|critical|warning|warning|no finding|*'
saw 'most errors' "warning|leaf1/4|$markup/1|4xHDR|*%|120"
saw 'unknown last' '0|not measured'
saw filtered 'h5 mlx5_0/1'
saw 'far end' 'h8 mlx5_0/1 (missing)'
saw 'own filter' ,true
saw counts '* and 16 links*|Findings (*)|Links (16 up, 2 down)|Firmware'
saw 'double click' true,true
saw copied leaf,true
saw what false,true
saw map true
saw 'map at 960' true
saw printed true,true,true
stop_simulator

# Two cables are swapped, and a leaf lacks two of its spines. The speeds are not in the order of their names.
fat_tree 6 3 6 | grep -vE '^leaf0 spine[14]$' | sed 's/^h3 leaf1$/& 4xSDR/; s/^h4 leaf1$/& 4xNDR/; s/^h5 leaf1$/& 4xEDR/' |
    wire >plan.net
sed 's/"h9"/"h@"/; s/"h12"/"h9"/; s/"h@"/"h12"/; s/^Ca 1 "\(h9\|h12\)" #.*/Ca 1 "\1" # "\1 mlx5_0"/; /^caguid/d' plan.net |
    sed '/^Ca 1 "h1" /{n;s/^\[1\]/&(2c90300abcdef)/}; s/# "h2 mlx5_0"/# "=h2,x"/' >swapped.net
sed -i '/^caguid/d; s/# "h2 mlx5_0"/# "=h2,x"/' plan.net
run rdmastat fabric report swapped.html from swapped.net topology plan.net uplinks
browse swapped.html <<'END'
const lit = () => texts('.spotlight .switch');
see('uplinks', await atBothWidths(() => {
  click('#causes .finding', 'warning uplinks');
  return [lit(), all('.ring').length, all('.spotlight .gap').length, all('.spotlight .wire:not(.gap)').length];
}));
see('swap', await atBothWidths(() => {
  click('#causes .finding', 'critical topology');
  return [lit(), all('.ring').length, all('.scene .square.critical').length];
}));
const found = query => type('#search', query) && texts('#details h2, #details > p .jump');
see('ports', ['LEAF1/2', 'h4 mlx5_0/1', 'h4/1', 'af1/2', 'leaf1/2 (to h4 mlx5_0/1):', 'leaf1/2 \u2194 h4 mlx5_0/1'].map(found).join(';'));
see('no link', found('leaf0/8') + texts('#details > p:not(.hint)'));
see('hosts', ['h1.cluster.example', 'h1.cluster.example:mlx5_0', '0x0002c90300abcdef', 'fe80::2:c903:ab:cdef', 'h[6-8,10]'].map(found));
see('not run', [find('#origin').textContent.match(/(\d+) checks.* (\d+) not run/).slice(1),
  ['Ran', 'Not run'].map(title => find('#coverage .hint', title).lastChild.data.split(', ').length)].map(String).reduce((a, b) => a === b));
click('#tabs button', 'Links');
click('#rows th span', 'Link');
see('speeds', [...new Set(texts('#rows td:nth-child(4)').split('|'))]);
await devtools('Browser.setDownloadBehavior', {behavior: 'allow', downloadPath: decodeURIComponent(location.pathname).replace(/[^/]*$/, '')});
type('#filter', 'leaf0/ h');
click('#save');
END
saw uplinks 'leaf0|spine1|spine4,3,2,0'
saw swap 'leaf[34]|leaf[34],2,2'
saw ports "$(printf 'Link|leaf1/2|h4 mlx5_0/1;%.0s' 1 2 3 4 5)Link|leaf1/2|h4 mlx5_0/1"
saw 'no link' 'leaf0No link was seen at port 8.'
saw hosts 'h1 mlx5_0,h1 mlx5_0,h1 mlx5_0,h1 mlx5_0,4 nodes'
saw 'not run' true
saw speeds 4xNDR,4xHDR,4xEDR,4xSDR
await test -s links.csv
contains 'the saved table' $'Health,Port,Peer,Link,Load (%),New errors\nnot fully checked,leaf0/1,h0 mlx5_0/1,4xHDR,,\n' "$(<links.csv)"
contains 'a name is no formula' "leaf0/3,\"'=h2,x/1\"," "$(<links.csv)"

# A dump has no counters, so nothing in it is green.
succeeds rdmastat fabric report dump.html from simulated.net skip link-speed,duplicate-lid,invalid-lid
browse dump.html <<'END'
see('verdict', texts('#verdict, #origin'));
see('legend', texts('#legend .mark'));
see('green', all('main .ok').length);
see('load', all('#colouring button')[1].disabled);
END
saw verdict '*counters not checked|*from simulated.net'
saw legend 'not fully checked (18)'
saw green 0
saw load true

# 5,000 nodes, and every link is slower than planned.
fat_tree 20 23 10 10 10 | wire >large.net
sed 's/4xHDR/2xEDR/' large.net >slow.net
run rdmastat fabric report large.html from slow.net topology large.net
equal 'under 5 MB' 1 "$(($(wc -c <large.html) < 5000000))"
browse large.html <<'END'
const boxes = all('.switch rect').map(rect => rect.getBBox());
const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
see('drawn', [boxes.length, all('.square.warning').length]);
see('overlaps', boxes.filter(a => boxes.some(b => a !== b && meet(a, b))).length);
see('too wide', [document.documentElement, all('#map')[0]].some(box => box.scrollWidth > box.clientWidth));
see('clipped', all('.switch text').filter((text, n) => text.getBBox().width > Math.max(boxes[n].width, boxes[n].height)).length);
see('trunks', all('.trunk.warning').length);
see('pods', texts('svg .title'));
type('#search', 'h4599');
const ring = all('.ring')[0].getBoundingClientRect();
see('found', [texts('#details td .jump'), ring.top > 0 && ring.bottom < innerHeight]);
type('#search', 'h');
see('first letter', [texts('#details h2'), all('#details *, .spotlight *').length < 200]);
END
saw drawn 400,4600
saw overlaps 0
saw 'too wide' false
saw clipped 0
saw trunks 10
saw pods '100 cores|10 spines, 20 leaves, 460 adapters*'
saw found leaf199/23,true
saw 'first letter' '4,600 nodes,true'

# One fault among 5,000 nodes, in the last pod.
fat_tree 20 23 10 10 10 | sed 's/^h4599 leaf199$/& 1xSDR/' | wire >one.net
run rdmastat fabric report one.html from one.net
browse one.html <<'END'
see('faulty leaf', await atBothWidths(() => {
  click('nav .jump', 'Map');
  return all('.switch.touched').map(leaf => leaf.textContent + isSeen(leaf));
}));
const sheets = (await print()).filter(sheet => /\d leaves/.test(sheet));
see('sheets of the map', [sheets.length > 1, sheets.every(sheet => sheet.includes('Links:'))]);
END
saw 'faulty leaf' leaf199true
saw 'sheets of the map' true,true

# More findings than the panel, the table or a sheet of paper takes at once.
fat_tree 12 20 2 | wire >small.net
sed 's/4xHDR/2xEDR/' small.net >slow.net
run rdmastat fabric report many.html from slow.net topology small.net
browse many.html <<'END'
see('the rest', await atBothWidths(() => {
  all('#causes .finding').find(cause => cause.textContent.includes('and 262 more')).click();
  const shown = [all('#details .finding').length];
  for (let more; more = find('#details .hint .jump', 'and'); more.click());
  return [shown, all('#details .finding').length];
}));
see('show more', await atBothWidths(async () => {
  type('#filter', '');
  find('#table .jump', 'Show more').focus();
  await press('Enter');
  await press('Tab');
  const seen = [document.activeElement.closest('tr').sectionRowIndex];
  for (let n = 0; n < 20; ++n) {
    await press('Tab', 8);
    seen.push(isSeen(document.activeElement));
  }
  const row = document.activeElement;
  await press('Enter');
  find('#details .jump', 'Close').focus();
  await press('Enter');
  return [...new Set(seen), document.activeElement === row];
}));
type('#filter', '');
const sheets = (await print()).filter(sheet => /warning +topology +leaf/.test(sheet));
see('printed', [sheets.join().match(/warning +topology +leaf/g).length, sheets.length > 1, sheets.every(sheet => /Check +Where +What/.test(sheet))]);
END
saw 'the rest' 20,262
saw 'show more' 200,true,true
saw printed 264,true,true
close_browser

ln -s "$checkout/examples" .
run bash -c "$(grep -m1 '^rdmastat fabric report' "$checkout/README.md")"
contains "the README's example" '"verdict":"CRITICAL: 1 critical, 5 warnings' "$(<fabric.html)"
