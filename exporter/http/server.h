#pragma once

#include <functional>
#include <list>
#include <memory>

#include "base/process/background.h"
#include "exporter/http/deliveries.h"
#include "exporter/http/listener.h"
#include "exporter/metrics/exposition.h"

struct event_base;
struct evhttp;
struct evhttp_request;

namespace rdmastat::exporter {

// Serves /metrics, /healthz and a landing page. All scrapes that wait while `read` runs get its result.
class Server {
public:
    Server(const std::string& address, std::function<MetricSets()> read);
    Server(const Server&) = delete;
    ~Server();

    const std::string& address() const { return listener_.address; }

    // Whenever the descriptor is readable it calls `goes_on`, and it returns if that says no.
    void run(int descriptor, const std::function<bool()>& goes_on);

private:
    template <class Object>
    using Owned = std::unique_ptr<Object, void (*)(Object*)>;
    struct Client;

    void route(evhttp_request* request);
    void answer_waiting();
    void send_piece(Client& client);
    void forget(const Client& client);
    evhttp_request* release(const Client& client);

    Listener listener_;
    Background<MetricSets> reader_;  // So that the server goes on answering meanwhile.
    Deliveries deliveries_;
    std::list<Client> clients_;
    Owned<event_base> loop_;
    Owned<evhttp> http_;
};

}  // namespace rdmastat::exporter
