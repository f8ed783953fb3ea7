// made_up_history FOLDER HOSTS SAMPLES [SIGN]: recordings of busy hosts that end now.
// With SIGN it says "ready" and records on. Once that file exists, the first host receives damaged packets.
#include <cstdio>
#include <list>

#include "base/text.h"
#include "tests/support/recorded_cluster.h"

int main(int count, char** words) {
    using namespace rdmastat;
    using test::RecordedHost;
    const bool goes_on = count == 5;
    const std::optional<uint32_t> hosts =
        count == 4 || goes_on ? to_number<uint32_t>(words[2]) : std::nullopt;
    const std::optional<uint32_t> samples = hosts ? to_number<uint32_t>(words[3]) : std::nullopt;
    if (!hosts || !samples)
        return fputs("usage: made_up_history FOLDER HOSTS SAMPLES [SIGN]\n", stderr) != EOF ? 2 : 1;
    Clock clock;
    Ticker ticker(clock, std::chrono::seconds(static_cast<int>(RecordedHost::kInterval)));
    const double start = clock.calendar_time() - (*samples - 1) * RecordedHost::kInterval;
    std::list<RecordedHost> running;
    for (uint32_t host = 0; host < *hosts; ++host) {
        running.emplace_back(words[1], cat("gpu", host), start).run(*samples);
        if (!goes_on) running.clear();
    }
    if (running.empty()) return 0;
    if (puts("ready") == EOF || fflush(stdout) != 0) return 1;
    while (clock.sleep_until(ticker.next())) {
        if (exists(words[4])) running.front().counter(3, "port_rcv_errors") += 400;
        for (RecordedHost& host : running) {
            while (host.snapshot.origin.time + RecordedHost::kInterval <= clock.calendar_time() + 1)
                host.run(1);
        }
    }
}
