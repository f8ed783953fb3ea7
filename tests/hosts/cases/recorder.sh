# shellcheck shell=bash
# The recorder on a file system without locks: Lustre with noflock, or NFS without its lock daemon.
machine mlx4
for code in ENOSYS ENOLCK; do
    printf '#include <errno.h>\nint flock(int file, int how) { errno = %s; return -1; }\n' "$code" |
        gcc -shared -fPIC -x c -o "$code.so" -
    without_locks=(env "LD_PRELOAD=$PWD/$code.so" rdmastat --sysfs "$kind" record "$code")
    "${without_locks[@]}" &
    recorder=$!
    succeeds await compgen -G "$code/*/*.jobs"
    fails 'another recorder' "${without_locks[@]}" count 1
    kill "$recorder"
    succeeds wait "$recorder"
done
