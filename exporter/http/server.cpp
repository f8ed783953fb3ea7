#include "exporter/http/server.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>

#include "base/process/last_words.h"
#include "base/text.h"
#include "exporter/http/connections.h"
#include "exporter/http/gzip.h"
#include "files/gzip.h"

namespace rdmastat::exporter {
namespace {

// Each holds a whole answer, however slowly it reads.
constexpr size_t kMostClients = 64;
constexpr int kPatienceSeconds = 10;

constexpr const char* kPlainText = "text/plain; charset=utf-8";
constexpr std::string_view kLandingPage = R"(<!doctype html>
<html lang="en"><title>rdmastat-exporter</title>
<h1>rdmastat-exporter )" RDMASTAT_VERSION R"(</h1>
<p>RDMA counters, and the findings of <code>rdmastat check</code>, for Prometheus. See rdmastat-exporter(8).
<p><a href="metrics">metrics</a> reads the hardware. <a href="healthz">healthz</a> does not.
</html>
)";

void add_header(evhttp_request* request, const char* name, const char* value) {
    evhttp_add_header(evhttp_request_get_output_headers(request), name, value);
}

bool wants_body(const evhttp_request* request) {
    return evhttp_request_get_command(request) != EVHTTP_REQ_HEAD;
}

bufferevent* socket_of(evhttp_request* request) {
    return evhttp_connection_get_bufferevent(evhttp_request_get_connection(request));
}

// With each write libevent begins to read again. It would keep all that comes, and take a client that has
// only closed its sending side for gone. One that is gone shows when a write fails.
void stop_reading(bufferevent* socket) { bufferevent_disable(socket, EV_READ); }

void reply(evhttp_request* request, int status, const char* type, std::string_view body) {
    add_header(request, "Content-Type", type);
    if (wants_body(request))
        evbuffer_add(evhttp_request_get_output_buffer(request), body.data(), body.size());
    bufferevent* socket = socket_of(request);
    evhttp_send_reply(request, status, nullptr, nullptr);
    stop_reading(socket);
}

}  // namespace

// One scrape, from its request to the last piece of its answer.
struct Server::Client {
    Server& server;
    evhttp_request* request;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    std::optional<Exposition> exposition = std::nullopt;  // Absent while it waits.
    std::unique_ptr<files::Gzip> gzip = nullptr;
    size_t sent = 0;
};

Server::Server(const std::string& address, std::function<MetricSets()> read)
    : listener_(address),
      reader_(std::move(read)),
      loop_(event_base_new(), event_base_free),
      http_(loop_ ? evhttp_new(loop_.get()) : nullptr, evhttp_free) {
    if (!http_ || !accept_connections(http_.get(), listener_)) throw Error("cannot start the HTTP server");
    evhttp_set_timeout(http_.get(), kPatienceSeconds);
    evhttp_set_allowed_methods(http_.get(), EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
    evhttp_set_gencb(
        http_.get(),
        [](evhttp_request* request, void* server) { static_cast<Server*>(server)->route(request); }, this);
}

Server::~Server() = default;

void Server::run(int descriptor, const std::function<bool()>& goes_on) {
    const auto watch = [&](int watched, std::function<void()>& action) {
        const auto call = [](evutil_socket_t, short, void* function) {
            (*static_cast<std::function<void()>*>(function))();
        };
        Owned<event> watcher(event_new(loop_.get(), watched, EV_READ | EV_PERSIST, call, &action),
                             event_free);
        if (!watcher || event_add(watcher.get(), nullptr) != 0) throw Error("cannot start the HTTP server");
        return watcher;
    };
    std::function<void()> on_result = [this] { answer_waiting(); };
    std::function<void()> on_descriptor = [&] {
        if (!goes_on()) event_base_loopbreak(loop_.get());
    };
    const Owned<event> watchers[] = {watch(reader_.descriptor(), on_result),
                                     watch(descriptor, on_descriptor)};
    if (event_base_dispatch(loop_.get()) != 0) throw Error("the HTTP server has failed");
}

void Server::route(evhttp_request* request) {
    const char* given = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    const std::string_view path = trim(given != nullptr ? given : "", "/");
    if (path.empty()) return reply(request, HTTP_OK, "text/html; charset=utf-8", kLandingPage);
    if (path == "healthz") return reply(request, HTTP_OK, kPlainText, "ok\n");
    if (path != "metrics") return reply(request, HTTP_NOTFOUND, kPlainText, "The metrics are at /metrics.\n");
    if (!wants_body(request)) return reply(request, HTTP_OK, kPlainText, "");
    if (clients_.size() >= kMostClients)
        return reply(request, HTTP_SERVUNAVAIL, kPlainText,
                     cat(kMostClients, " scrapes are under way already.\n"));

    Client& client = clients_.emplace_back(Client{*this, request});
    const auto on_close = [](evhttp_connection*, void* argument) {
        const Client& gone = *static_cast<Client*>(argument);
        // A connection that fails leaves its unanswered request to us.
        if (evhttp_request_get_connection(gone.request) == nullptr) evhttp_request_free(gone.request);
        gone.server.forget(gone);
    };
    evhttp_connection_set_closecb(evhttp_request_get_connection(request), on_close, &client);
    stop_reading(socket_of(request));
    reader_.start();
}

void Server::forget(const Client& client) {
    clients_.remove_if([&](const Client& other) { return &other == &client; });
}

// Hands the request back to libevent, for the end of its answer.
evhttp_request* Server::release(const Client& client) {
    evhttp_request* request = client.request;
    evhttp_connection_set_closecb(evhttp_request_get_connection(request), nullptr, nullptr);
    forget(client);
    return request;
}

void Server::answer_waiting() {
    MetricSets metrics;
    std::optional<std::string> failure;
    try {
        metrics = reader_.take();
    } catch (const std::exception& error) {
        failure = cat(message_of(error), '\n');
    }
    for (auto next = clients_.begin(); next != clients_.end();) {
        Client& client = *next++;
        if (client.exposition) continue;
        if (failure) {
            reply(release(client), HTTP_INTERNAL, kPlainText, *failure);
            continue;
        }
        evkeyvalq* headers = evhttp_request_get_input_headers(client.request);
        if (const char* encodings = evhttp_find_header(headers, "Accept-Encoding");
            encodings != nullptr && accepts_gzip(encodings)) {
            client.gzip = std::make_unique<files::Gzip>();
            add_header(client.request, "Content-Encoding", "gzip");
        }
        // HTTP/1.0 has no chunks, so there only the end of the connection can end the text.
        if (const char* wish = evhttp_find_header(headers, "Connection");
            wish != nullptr && !equal_ignoring_case(wish, "close"))
            evhttp_remove_header(headers, "Connection");
        add_header(client.request, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
        evhttp_send_reply_start(client.request, HTTP_OK, nullptr);
        client.exposition.emplace(metrics);
        send_piece(client);
    }
}

// The next piece is made only when the socket has taken this one.
void Server::send_piece(Client& client) {
    std::string piece;
    while (piece.empty() && !client.exposition->has_ended()) {
        client.exposition->append_piece(piece);
        if (client.exposition->has_ended()) piece += deliveries_.text();
        if (client.gzip) piece = client.gzip->compress(piece, client.exposition->has_ended());
    }
    client.sent += piece.size();
    const Owned<evbuffer> buffer(evbuffer_new(), evbuffer_free);
    evbuffer_add(buffer.get(), piece.data(), piece.size());
    const auto on_sent = [](evhttp_connection*, void* argument) {
        Client& served = *static_cast<Client*>(argument);
        served.server.send_piece(served);
    };
    evhttp_send_reply_chunk_with_cb(client.request, buffer.get(),
                                    client.exposition->has_ended() ? nullptr : +on_sent, &client);
    bufferevent* socket = socket_of(client.request);
    if (client.exposition->has_ended()) {
        deliveries_.add(client.sent, std::chrono::steady_clock::now() - client.start);
        evhttp_send_reply_end(release(client));
    }
    stop_reading(socket);
}

}  // namespace rdmastat::exporter
