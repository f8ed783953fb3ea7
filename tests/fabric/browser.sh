# shellcheck shell=bash
# shellcheck disable=SC2154 # run-cases sets $checkout.
# Opens pages in one headless Chromium, and uses them as a person would.

coproc browser { exec python3 "$checkout/tests/fabric/browser.py"; }

# browse PAGE <SCRIPT: runs the script after the page's own, in a window of 1280 by 800. It calls see(LABEL, VALUE),
# and saw() then compares.
browse() {
    local line
    {
        cat <<'END'
const all = selector => [...document.querySelectorAll(selector)];
const find = (selector, text = '') => all(selector).find(element => element.textContent.startsWith(text));
const texts = selector => all(selector).map(element => element.textContent).join('|');
const click = (selector, text) => find(selector, text).dispatchEvent(new MouseEvent('click', {bubbles: true}));
const type = (selector, value) => Object.assign(find(selector), {value}).dispatchEvent(new Event('input'));
const settle = async () => { for (let n = 0; n < 3; ++n) await new Promise(requestAnimationFrame); };
const resize = (width, height) =>
  devtools('Emulation.setDeviceMetricsOverride', {width, height, deviceScaleFactor: 1, mobile: false}).then(settle);
const mouse = (type, x, y, clickCount = 1) => devtools('Input.dispatchMouseEvent', {type, x, y, button: 'left', clickCount});
const middleOf = element => (({x, y, width, height}) => [x + width / 2, y + height / 2])(element.getBoundingClientRect());
const tap = async ([x, y], clicks = 1) => {
  for (let n = 1; n <= clicks; ++n) for (const half of ['mousePressed', 'mouseReleased']) await mouse(half, x, y, n);
};
const press = async (key, modifiers = 0) => {
  const windowsVirtualKeyCode = {Tab: 9, Enter: 13, Escape: 27}[key];
  for (const half of ['keyDown', 'keyUp']) await devtools('Input.dispatchKeyEvent', {type: half, key, modifiers, windowsVirtualKeyCode});
};
// Within the window, and under neither the header nor the panel.
const isSeen = element => {
  const top = document.elementFromPoint(...middleOf(element));
  return Boolean(top) && top.closest('header, section') === element.closest('header, section');
};
const isTooWide = () => all('html, main div').some(box => box.scrollWidth > box.clientWidth + 1);
const print = () => devtools('Page.printToPDF');

// Runs `look` at the width of a phone and of a laptop. What it sees must be the same at both.
const atBothWidths = async look => {
  const seen = [];
  for (const [width, height] of [[390, 800], [1280, 800]]) {
    dispatchEvent(new KeyboardEvent('keydown', {key: 'Escape'}));
    getSelection().empty();
    await resize(width, height);
    scrollTo(0, 0);
    seen.push(String(await look()));
  }
  return [...new Set(seen)].join(' at 390, but at 1280 ');
};
await settle();
see('started', find('#plain').hidden);
END
        cat
        echo "see('ended', true)"
    } >script.js
    echo "$1 script.js" >&"${browser[1]}"
    while IFS= read -r line && [[ $line ]]; do printf '%s\n' "$line"; done <&"${browser[0]}" >seen
    saw started true
    saw error ''
    saw ended true
}

# Chromium writes to its folder until it has ended.
close_browser() {
    local input=${browser[1]} process=$browser_PID
    exec {input}>&-
    wait "$process"
}

# saw LABEL GLOB
saw() { contains "$1" "=$2=" "=$(sed -n "s/^$1=//p" seen)="; }
