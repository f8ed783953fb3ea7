// Preloaded in front of libibumad, it holds each datagram back for 200 microseconds, as a real fabric would.
#include <dlfcn.h>
#include <infiniband/umad.h>
#include <sys/prctl.h>

#include <chrono>
#include <deque>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

struct Held {
    Clock::time_point due;
    std::vector<char> bytes;
    int port, agent, length, timeout_ms, retries;
};

std::deque<Held>& held() {
    static std::deque<Held> queue;
    return queue;
}

template <class Function>
Function* real(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

void release_due() {
    static auto* const send = real<decltype(umad_send)>("umad_send");
    for (; !held().empty() && held().front().due <= Clock::now(); held().pop_front()) {
        Held& next = held().front();
        send(next.port, next.agent, next.bytes.data(), next.length, next.timeout_ms, next.retries);
    }
}

}  // namespace

int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
    const auto* start = static_cast<const char*>(umad);
    held().push_back({Clock::now() + std::chrono::microseconds(200),
                      {start, start + umad_size() + length},
                      portid,
                      agentid,
                      length,
                      timeout_ms,
                      retries});
    return 0;
}

int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
    static auto* const receive = real<decltype(umad_recv)>("umad_recv");
    // A sleep would otherwise run 50 microseconds over.
    [[maybe_unused]] static const int slack = prctl(PR_SET_TIMERSLACK, 1);
    for (release_due(); !held().empty() && umad_poll(portid, 0) != 0; release_due())
        std::this_thread::sleep_until(held().front().due);
    return receive(portid, umad, length, timeout_ms);
}
