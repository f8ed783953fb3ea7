#include "base/clock.h"

#include <poll.h>

#include <ctime>

namespace rdmastat {

Nanoseconds Clock::uptime() const {
    timespec time{};
    clock_gettime(CLOCK_BOOTTIME, &time);
    return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

Nanoseconds Clock::time_asleep() const {
    timespec busy{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &busy);
    return uptime() - std::chrono::seconds(busy.tv_sec) - Nanoseconds(busy.tv_nsec);
}

double Clock::calendar_time() const {
    return in_seconds(
        std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch()));
}

bool Clock::sleep_until(Nanoseconds deadline, int wake) {
    for (Nanoseconds left = deadline - uptime(); left.count() > 0; left = deadline - uptime()) {
        const auto whole = std::chrono::floor<std::chrono::seconds>(left);
        const timespec timeout{whole.count(), (left - whole).count()};
        pollfd watched{wake, POLLIN, 0};
        if (ppoll(&watched, 1, &timeout, nullptr) > 0) return false;
    }
    return true;
}

Nanoseconds Ticker::next() {
    last_ += ((clock_.uptime() - last_) / interval_ + 1) * interval_;
    return last_;
}

}  // namespace rdmastat
