# shellcheck shell=bash
# The settings. They are parsed and not sourced, so that a slip is reported and no value is ever run.
declare -A setting=([check]='' [ports]='' [count]=no [drain]=critical [boot_grace]=300 [timeout]=8 [path]=''
    [file]=/var/log/rdmastat-slurm.log)

is_setting() {
    case $1 in
    check | ports) ;;
    count) [[ $2 =~ ^(yes|no)$ ]] ;;
    drain) [[ $2 =~ ^(never|critical|critical,unknown)$ ]] ;;
    file) [[ $2 =~ ^(/.*)?$ ]] ;;
    path) [[ $2 =~ ^(/[^:]*(:/[^:]*)*)?$ ]] ;;
    boot_grace) [[ $2 =~ ^(0|[1-9][0-9]{0,8})$ ]] ;;
    timeout) [[ $2 =~ ^[1-9][0-9]{0,8}$ ]] ;;
    *) false ;;
    esac
}

# read_settings FILE: the defaults hold if there is none. It reads on after a mistake, to learn where records go.
read_settings() {
    local line number=0 name value
    failure=''
    [[ -e $1 || -L $1 ]] || return 0
    [[ -f $1 && -r $1 ]] || { failure="$1 cannot be read" && return 1; }
    while read -r line || [[ -n $line ]]; do
        number=$((number + 1))
        line=${line%%[#$'\r']*}
        [[ -n $line ]] || continue
        read -r name <<<"${line%%=*}"
        read -r value <<<"${line#*=}"
        if [[ $line != *=* ]] || ! is_setting "$name" "$value"; then
            failure=${failure:-"$1:$number: no such setting or value: $line"}
        elif [[ $name == check || $name == ports ]]; then
            setting[$name]+=" $value"
        else
            setting[$name]=$value
        fi
    done <"$1"
    [[ -z $failure ]]
}
