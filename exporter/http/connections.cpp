#include "exporter/http/connections.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <sys/resource.h>

#include <algorithm>

namespace rdmastat::exporter {
namespace {

constexpr size_t kLongestHeaders = 64 << 10;

// Most descriptors are left for reading the hardware.
size_t most_connections() {
    constexpr rlim_t kPlenty = 256;
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return std::clamp<rlim_t>(limit.rlim_cur / 4, 1, kPlenty);
}

void pause_accepting(evconnlistener* listener, timeval pause) {
    const auto resume = [](evutil_socket_t, short, void* paused) {
        evconnlistener_enable(static_cast<evconnlistener*>(paused));
    };
    if (event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume, listener, &pause) == 0)
        evconnlistener_disable(listener);
}

// The connections that wait for their client. Each is an event with a descriptor and a time-out.
struct Waiting {
    size_t count = 0;
    const event* longest = nullptr;
    timeval its_end{};
};

Waiting waiting_in(event_base* loop) {
    const auto visit = [](const event_base*, const event* candidate, void* argument) {
        Waiting& waiting = *static_cast<Waiting*>(argument);
        timeval end{};
        if (event_get_fd(candidate) < 0 || event_pending(candidate, EV_TIMEOUT, &end) == 0) return 0;
        if (waiting.count++ == 0 || timercmp(&end, &waiting.its_end, <))
            waiting = {waiting.count, candidate, end};
        return 0;
    };
    Waiting waiting;
    event_base_foreach_event(loop, visit, &waiting);
    return waiting;
}

bufferevent* new_connection(event_base* loop, void* listener) {
    // Whoever has been silent longest times out now, so that idle clients cannot lock a scrape out.
    if (const Waiting waiting = waiting_in(loop); waiting.count >= most_connections()) {
        event_active(const_cast<event*>(waiting.longest), EV_TIMEOUT, 0);
        pause_accepting(static_cast<evconnlistener*>(listener), {});
    }
    const auto on_input = [](evbuffer* input, const evbuffer_cb_info* change, void* connection) {
        if (change->n_added > 0 && evbuffer_get_length(input) > 2 * kLongestHeaders)
            bufferevent_trigger_event(static_cast<bufferevent*>(connection),
                                      BEV_EVENT_READING | BEV_EVENT_ERROR, BEV_TRIG_DEFER_CALLBACKS);
    };
    bufferevent* connection = bufferevent_socket_new(loop, -1, 0);
    if (connection != nullptr) evbuffer_add_cb(bufferevent_get_input(connection), on_input, connection);
    return connection;
}

}  // namespace

bool accept_connections(evhttp* http, const Listener& listener) {
    // libevent closes the descriptor that it is given.
    evhttp_bound_socket* bound =
        evhttp_accept_socket_with_handle(http, fcntl(listener.socket.get(), F_DUPFD_CLOEXEC, 0));
    if (bound == nullptr) return false;
    evconnlistener* acceptor = evhttp_bound_socket_get_listener(bound);
    // Without a descriptor to spare, the socket stays readable and the loop would spin.
    evconnlistener_set_error_cb(acceptor, [](evconnlistener* failed, void*) {
        pause_accepting(failed, {.tv_sec = 0, .tv_usec = 100'000});
    });
    evhttp_set_bevcb(http, new_connection, acceptor);
    evhttp_set_max_headers_size(http, kLongestHeaders);
    evhttp_set_max_body_size(http, 0);
    return true;
}

}  // namespace rdmastat::exporter
