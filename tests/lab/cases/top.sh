# shellcheck shell=bash
# top in a real terminal.
# One kernel is enough.
terminal() { tmux -u -S /tmp/top/socket "$@"; }
trap 'terminal kill-server' EXIT

is_on_screen() { screen=$(terminal capture-pane -p) && [[ $screen == *$1* ]]; }

# shows GLOB: the screen comes to hold it.
shows() {
    await is_on_screen "$1" || true
    contains 'the screen' "$1" "$screen"
}
start() { terminal send-keys "clear; $* interval 0.2; echo \"ended with \$? \$(stty -g | cksum)\"" Enter; }

lab add dual0
lab add old0
terminal new-session -d -x 80 -y 24 'bash --norc'
# shellcheck disable=SC2016 # The terminal's shell expands it.
terminal send-keys 'stty -g | cksum >settings; echo "is $((1 + 1))"' Enter
shows 'is 2'

start rdmastat top
shows '3 ports by name*>dual0/1*ACTIVE*dual0/2*DOWN*q quit'
terminal send-keys '?'
shows 'Keys*Reverse the order*any other key goes back'
terminal send-keys r
shows '3 ports by name'$'\n'
lab step 1
shows '█*symbol_error*Minor signal errors'
is_red_while_rising() {
    plant dual0 symbol_error 1
    screen=$(terminal capture-pane -pe) && [[ $screen == *$'\e[31m'*'!'* ]]
}
succeeds await is_red_while_rising
terminal send-keys r
shows 'reversed*>old0/1'
terminal resize-window -x 140 -y 50
shows 'Minor signal errors on one or more physical lanes of the link.*port_xmit_data'
terminal resize-window -x 30 -y 3
shows 'too small'
terminal resize-window -x 80 -y 24
lab remove old0
shows '2 ports*old0/1 has gone'
terminal send-keys q
shows "ended with 0 $(<settings)"

start NO_COLOR=1 LC_ALL=C rdmastat top
shows 'j/k select'
lab step 2
shows '#*symbol_error'
lacks 'no colour' $'\e[3[0-7]m' "$(terminal capture-pane -pe)"
kill -TERM "$(pgrep -x -P "$(terminal display -p '#{pane_pid}')" rdmastat)"
shows "ended with 143 $(<settings)"
equal 'the normal screen and the cursor are back' '0 1' "$(terminal display -p '#{alternate_on} #{cursor_flag}')"

roce lab0
read -r pid _ <<<"$(hold lab0 rc:2 name:solver)"
rdmastat qp bind link lab0/1 pid "$pid"
start rdmastat top link lab0
shows 'p processes'
plant lab0 rx_prio3_pause 9
shows 'rx_prio3_pause'
terminal send-keys p
shows "$pid*solver*nothing moved"
terminal send-keys c
shows "lab0/1  QPs*RQPN*RC/INIT*$pid*solver*idle"
terminal send-keys q
shows 'ended with 0'

for n in {1..127}; do lab add "dual$n"; done
start rdmastat top exclude lab0
shows 'of 256 ports'
terminal send-keys End
shows '>dual127/2'
terminal send-keys q
shows 'ended with 0'

fails 'needs a terminal' rdmastat top link dual0
