// A preload that lets a test step a recorder through a night. The file $STEPPED_CLOCK holds the calendar
// time, and the host's name is $STEPPED_HOST. While the recorder sleeps, $STEPPED_CLOCK.HOST holds the time
// that it has seen.
#define _GNU_SOURCE
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static long seen;
static long long seen_at;

static long long real_nanoseconds(void) {
    struct timespec time;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

// It runs on from each step, so that a query can time out.
int clock_gettime(clockid_t clock, struct timespec* time) {
    if (clock != CLOCK_REALTIME && clock != CLOCK_BOOTTIME)
        return (int)syscall(SYS_clock_gettime, clock, time);
    const long former = seen;
    FILE* file = fopen(getenv("STEPPED_CLOCK"), "r");
    if (file == NULL || fscanf(file, "%ld", &seen) != 1 || fclose(file) != 0) abort();
    if (seen != former) seen_at = real_nanoseconds();
    const long long passed = real_nanoseconds() - seen_at;
    *time = (struct timespec){(clock == CLOCK_REALTIME ? seen : seen % 10000000) + passed / 1000000000,
                              passed % 1000000000};
    return 0;
}

int ppoll(struct pollfd* watched, nfds_t count, const struct timespec* timeout, const sigset_t* mask) {
    struct timespec moment = {0, 20000000};
    if (timeout != NULL && timeout->tv_sec >= 30) {
        char path[4096];
        snprintf(path, sizeof path, "%s.%s", getenv("STEPPED_CLOCK"), getenv("STEPPED_HOST"));
        FILE* file = fopen(path, "w");
        if (file == NULL || fprintf(file, "%ld\n", seen) < 0 || fclose(file) != 0) abort();
    }
    return (int)syscall(SYS_ppoll, watched, count, timeout == NULL ? NULL : &moment, mask, _NSIG / 8);
}

int uname(struct utsname* names) {
    const int result = (int)syscall(SYS_uname, names);
    snprintf(names->nodename, sizeof names->nodename, "%s", getenv("STEPPED_HOST"));
    return result;
}
