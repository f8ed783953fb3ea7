#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "base/clock.h"
#include "model/link.h"

namespace rdmastat::mad {

using Datagram = std::array<uint8_t, 256>;

// QP0 is on VL15, which has no flow control. QP1 is ordinary traffic, and needs LIDs and a Q_Key.
enum class QueuePair : uint8_t { kSubnet = 0, kGeneral = 1 };

struct Destination {
    uint16_t lid;
    QueuePair queue_pair;
    uint8_t service_level = 0;
};

// What the kernel said about the local port when it was opened.
struct LocalPort {
    // In the default partition, where the agents are. Two limited members cannot talk to each other.
    enum class Membership : uint8_t { kFull, kLimited, kNone };

    Link link = {};
    bool is_active = true;
    Membership membership = Membership::kFull;
    size_t choices = 1;  // Ports that could have been taken.
};

// Carries management datagrams through one local port. Tests put a scripted fabric in its place.
class Transport {
public:
    enum class Condition : uint8_t { kWhole, kCutShort, kUnanswered };

    // A reply, or our own request that the kernel has given up on.
    struct Arrival {
        Datagram bytes{};
        Condition condition = Condition::kWhole;
    };

    virtual ~Transport() = default;

    virtual LocalPort local_port() const { return {}; }

    // An answer is delivered until the time-out, however many requests have followed.
    virtual void send(const Datagram& request, Destination destination, Nanoseconds timeout) = 0;
    virtual std::optional<Arrival> receive(Nanoseconds longest_wait) = 0;
};

// No patterns leave the choice of the port open.
using Connector = std::function<std::unique_ptr<Transport>(const LinkPatterns& via)>;

std::unique_ptr<Transport> connect_to_fabric(const LinkPatterns& via);

// Without a look at the other ports, and with the first P_Key: enough to ask this port's own agent.
std::unique_ptr<Transport> connect_to_own_port(const Link& link);

}  // namespace rdmastat::mad
