# shellcheck shell=bash
# Under the name rdma, the objects other than statistic go to the next rdma on PATH.
# One kernel is enough.
roce lab0
program=$(type -P rdmastat)
mkdir link copy wrapper
ln -s "$program" link/rdma
cp "$program" copy/rdma
printf '#!/bin/sh\nexec %s "$@"\n' "$PWD/link/rdma" >wrapper/rdma && chmod +x wrapper/rdma
ours() { PATH=$PWD/link:$PATH rdma "$@"; }

for line in link '-j -p dev' 'res show qp' sys 'link show nothing/1' frobnicate; do
    read -ra words <<<"$line"
    run rdma "${words[@]}"
    expected="$status $out $err"
    run ours "${words[@]}"
    equal "rdma $line" "$expected" "$status $out $err"
done
prints "$(rdmastat qp mode dev lab0)" ours statistic qp mode dev lab0

links=$(rdma link)
prints "$links" env PATH="$PWD/wrapper:$PWD/link:$PWD/copy:$PWD/link:$PATH" rdma link
fails 'no other rdma on PATH' env PATH="$PWD/link:$PWD/copy" rdma link

printf '%s\n' link 'statistic mode supported' dev >commands
prints "$(rdma -j -b commands)" ours -j -b commands
printf '%s\n' link 'run output /dev/null -- rdma link' >commands
prints "$links"$'\n'"$links" ours -b commands
printf '%s\n' 'link show nothing/1' link >commands
run ours -b commands
equal 'a failure there ends the batch' 'failed: ' "$( ((status == 0)) || echo failed): $out"
