# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets $out and $status.
# report ... output, in a browser that is in another zone than the report.
export TZ=UTC PYTHONDONTWRITEBYTECODE=1
# shellcheck source=/dev/null
source "$checkout/tests/fabric/browser.sh"

# page_of ADAPTER FAULT: writes FAULT.html, and sets $host and $device.
page_of() {
    read -r host device < <("$checkout/tests/incidents/plant.py" "$2" "$1" "$2")
    run env TZ=JST-9 rdmastat report "$2" output "$2.html"
}

# A line of a panel, by default the top one: its strongest colour, and whether it is hatched at its end.
colours='
const pixels = (panel, y) => [...all("#heat canvas")[panel].getContext("2d").getImageData(0, y, all("#heat canvas")[panel].width, 1).data];
const strongest = (panel, y = 9) => pixels(panel, y).reduce((best, alpha, n, line) => n % 4 === 3 && alpha > best[3] ? line.slice(n - 3, n + 1) : best, [0, 0, 0, 0]);
const hueOf = ([red, green, blue, alpha]) => alpha < 100 ? "faint" : red < 100 ? "blue" : blue > 150 ? "purple" : green < 80 ? "red" : "orange";
const isHatched = panel => pixels(panel, 9).slice(-80).filter((alpha, n) => n % 4 === 3 && alpha > 0).length === 4;
'

page_of ib bad_cable
contains 'the text is printed too' "$host $device receives damaged packets" "$out"
browse bad_cable.html < <(echo "$colours" && cat <<'END'
see('verdict', texts('#verdict, #origin'));
see('cause', texts('#causes .finding'));
see('lines', await atBothWidths(() => all('#causes .line i').map(label => label.textContent.trim()).join(' ')));
const below = Array.from({length: 150}, (_, y) => hueOf(strongest(1, 20 + y)));
see('victims', ['blue', 'red'].map(hue => below.includes(hue)));
see('fetched', performance.getEntriesByType('resource').length + all('[src], [href]').length);
see('times', texts('#curves, #timeline .tick'));
see('culprit', await atBothWidths(() => [find('#heat .labels div').title, all('#heat .labels')[0].querySelectorAll('.blamed').length,
  hueOf(strongest(0)), hueOf(strongest(1)), all('#heat .frame').length, isTooWide()]));
see('marked', await atBothWidths(() => {
  const onset = find('#timeline .onset').getBBox().x;
  const ticks = all('#timeline .tick');
  const time = find('#causes .kind').textContent.match(/\d\d:\d\d/)[0];
  return ticks.every(tick => (tick.textContent <= time) === (tick.x.baseVal[0].value <= onset));
}));
see('map', await atBothWidths(() => {
  click('#causes .finding');
  return [all('.scene .square.loud').length, texts('.spotlight .switch'), all('#map .ring').length];
}));
click('.scene .square.loud');
see('cable', texts('#details p, #details .finding'));
const other = all('#rows tbody .jump').at(-1).textContent.split(' ')[0];
type('#search', other);
see('host', [texts('#details h2') === other, all('#heat .ring').length, all('#map .ring').length]);
type('#search', '7781');
see('job', texts('#details h2'));
see('first row', texts('#rows tbody tr:first-child td'));
see('printed', await atBothWidths(async () => {
  const sheets = await print();
  return [/What is wrong/, /Traffic.*Errors.*Congestion[^]*mlx5_\d . \d+/, /Links:[^]*spine/].map(text => sheets.some(sheet => text.test(sheet)));
}));
shownTable.rows = [...portRows, ...Array(1000).fill(portRows.find(row => partOf(row).rank === 0))];
see('on paper', (await print()).join().match(/no finding|[\d,]+ rows without a part/g));
END
)
saw 'on paper' '1,0?? rows without a part'
saw verdict '1 cause*|*2026-06-20 11:00 to 11:3? JST'
saw cause "*$host $device receives damaged packets*link to leaf${device#*_}/*next Reseat*"
saw lines 'link so *next'
saw victims true,false
saw fetched 0
saw times 'job 7781Times are JST|*11:10|*11:20|*'
saw culprit "$host $device,1,blue,red,3,false"
saw marked true
saw map "1,leaf${device#*_},1"
saw cable "leaf${device#*_}/* $device/1|*receives damaged packets*"
saw host true,4,4
saw job 'job 7781'
saw 'first row' "cause|$host $device|*"
saw printed true,true,true

page_of mlx5 slow_receiver
browse slow_receiver.html < <(echo "$colours" && echo "see('culprit', [find('.blamed').title, hueOf(strongest(2)), texts('nav .jump')])")
saw culprit "$host $device,purple,Heat map|Ports|Jobs"

page_of mlx5 crash
browse crash.html < <(echo "$colours" && echo "see('silent', [find('.blamed').title, all('.blamed').length, [0, 1, 2].map(isHatched)])")
saw silent "$host *,4,true,true,true"

run rdmastat report log "$checkout/examples/job-4243.log" output log.html
browse log.html <<'END'
see('alone', await atBothWidths(async () => [all('main section').every(section => section.hidden), isTooWide(),
  /did not answer[^]*and no recording/.test((await print()).join())]));
END
saw alone true,false,true
close_browser
