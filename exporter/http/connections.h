#pragma once

#include "exporter/http/listener.h"

struct evhttp;

namespace rdmastat::exporter {

// Accepts the listener's connections for `http`, within limits that libevent lacks: on their number, and on
// what each may send ahead. False if it cannot.
bool accept_connections(evhttp* http, const Listener& listener);

}  // namespace rdmastat::exporter
