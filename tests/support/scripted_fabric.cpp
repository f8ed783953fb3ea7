#include "tests/support/scripted_fabric.h"

#include <algorithm>

namespace rdmastat::test {

void put(mad::Datagram& bytes, size_t offset, size_t size, uint64_t value) {
    for (size_t i = size; i-- > 0; value >>= 8) bytes.at(offset + i) = static_cast<uint8_t>(value);
}

uint64_t get(const mad::Datagram& bytes, size_t offset, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; ++i) value = value << 8 | bytes.at(offset + i);
    return value;
}

class ScriptedFabric::Port final : public mad::Transport {
public:
    explicit Port(ScriptedFabric& fabric) : fabric_(fabric) {}

    void send(const mad::Datagram& request, mad::Destination destination, Nanoseconds /*timeout*/) override {
        const std::lock_guard lock(fabric_.mutex_);
        Exchange exchange = fabric_.answer(request, destination.lid);
        // Only the two classes of subnet management are on QP0.
        exchange.is_lost |= static_cast<int>(destination.queue_pair) != ((request[1] & 0x7f) == 1 ? 0 : 1);
        fabric_.tamper(exchange);
        fabric_.history.push_back(exchange);
        if (exchange.is_lost) return;
        under_way_.emplace(fabric_.clock_.uptime() + exchange.delay, exchange);
        const auto same_agent = std::ranges::count_if(
            under_way_, [&](const auto& other) { return other.second.node == exchange.node; });
        fabric_.most_in_flight = std::max(fabric_.most_in_flight, under_way_.size());
        fabric_.most_for_one_agent = std::max(fabric_.most_for_one_agent, static_cast<size_t>(same_agent));
    }

    std::optional<Arrival> receive(Nanoseconds longest_wait) override {
        const std::lock_guard lock(fabric_.mutex_);
        ScriptedClock& clock = fabric_.clock_;
        const Nanoseconds end = clock.uptime() + std::max(longest_wait, Nanoseconds{});
        if (under_way_.empty() || under_way_.begin()->first > end) {
            clock.pass_until(end);
            return std::nullopt;
        }
        clock.pass_until(under_way_.begin()->first);
        return under_way_.extract(under_way_.begin()).mapped().reply;
    }

private:
    ScriptedFabric& fabric_;
    std::multimap<Nanoseconds, Exchange> under_way_;
};

ScriptedNode& ScriptedFabric::node(const std::string& name) {
    const auto found = std::ranges::find(nodes, name, &ScriptedNode::description);
    if (found != nodes.end()) return *found;
    nodes.push_back({name, 0x2c9000000000100 + nodes.size(), static_cast<uint16_t>(nodes.size() + 1),
                     !name.starts_with('h')});
    return nodes.back();
}

void ScriptedFabric::cable(const std::string& a, const std::string& b) {
    node(a);
    ScriptedNode& far = node(b);
    ScriptedNode& near = node(a);
    near.peers.emplace_back(&far - nodes.data(), far.peers.size());
    far.peers.emplace_back(&near - nodes.data(), near.peers.size() - 1);
}

mad::Connector ScriptedFabric::connector() {
    return [this](const LinkPatterns&) { return std::make_unique<Port>(*this); };
}

Exchange ScriptedFabric::answer(const mad::Datagram& request, uint16_t lid) const {
    const bool is_directed = request[1] == 0x81;
    Exchange exchange{0, request[1] == 4, static_cast<uint16_t>(get(request, 16, 2)), request, {request}};
    uint8_t entry = 1;
    if (!is_directed)
        exchange.node =
            static_cast<size_t>(std::ranges::find(nodes, lid, &ScriptedNode::lid) - nodes.begin());
    for (size_t hop = 1; is_directed && hop <= request[7] && exchange.node < nodes.size(); ++hop) {
        const auto& peers = nodes[exchange.node].peers;
        const uint8_t port = request.at(128 + hop);
        std::tie(exchange.node, entry) = port < peers.size() ? peers[port] : std::pair(nodes.size(), entry);
    }
    exchange.is_lost = exchange.node == nodes.size();
    exchange.reply.bytes[3] = 0x81;
    if (!exchange.is_lost)
        put(exchange.reply.bytes, 4, 2, (is_directed ? 0x8000 : 0) | (fill(exchange, entry) ? 0 : 0xc));
    return exchange;
}

// The first port of a shortest way, or 255.
uint8_t ScriptedFabric::way_out(size_t from, size_t to) const {
    std::map<size_t, uint8_t> first_ports{{from, 0}};
    for (std::deque<size_t> next{from}; !next.empty(); next.pop_front()) {
        const auto& peers = nodes[next.front()].peers;
        for (size_t port = 1; port < peers.size() && nodes[next.front()].is_switch; ++port) {
            const uint8_t first =
                next.front() == from ? static_cast<uint8_t>(port) : first_ports[next.front()];
            if (first_ports.emplace(peers[port].first, first).second) next.push_back(peers[port].first);
        }
    }
    return first_ports.contains(to) ? first_ports[to] : 255;
}

bool ScriptedFabric::fill(Exchange& exchange, uint8_t entry) const {
    using Fields = std::vector<std::tuple<size_t, size_t, uint64_t>>;
    const ScriptedNode& self = nodes[exchange.node];
    auto attributes = self.counters;
    attributes[0x01] = {{2, 2, self.agent_capabilities}, {4, 4, self.agent_capabilities_2 << 5}};
    if (!exchange.is_performance) {
        attributes = {
            {0x10, Fields{}},
            {0x11,
             {{2, 1, self.is_switch ? 2 : 1},
              {3, 1, self.peers.size() - 1},
              {4, 8, self.guid},
              {12, 8, self.guid},
              {20, 8, self.guid},
              {36, 1, entry}}},
            {0x12, {{6, 2, nodes.size()}}},
            {0x15,
             {{16, 2, self.lid},
              {20, 4, self.is_master ? 0xc002 : 0xc000},
              {29, 2, 0x0202},
              {31, 1, 2},
              {32, 2, 0x0450},
              {35, 1, 0x11},
              {60, 2, 2},
              {62, 2, 0x4404}}},
            {0x33, {{0, 4, 1}, {4, 2, self.fec_mode}}},
        };
        if (self.is_master) attributes[0x20] = {{0, 8, self.guid}, {20, 1, 3}};
        if (exchange.attribute == 0x19) {
            Fields& table = attributes[0x19];
            for (size_t i = 0; i < 64; ++i) {
                const uint64_t lid = get(exchange.request, 20, 4) * 64 + i;
                const auto owner = std::ranges::find(nodes, lid, &ScriptedNode::lid) - nodes.begin();
                table.emplace_back(i, 1, way_out(exchange.node, static_cast<size_t>(owner)));
            }
        }
        if (exchange.attribute == 0x10)
            std::ranges::copy(self.description, exchange.reply.bytes.begin() + 64);
    }
    if (!attributes.contains(exchange.attribute)) return false;
    for (const auto& [offset, size, value] : attributes[exchange.attribute])
        put(exchange.reply.bytes, 64 + offset, size, value);
    return true;
}

FabricTest::FabricTest() {
    fabric_connector = fabric.connector();
    for (const char* host : {"h0", "h1", "h2"}) fabric.cable(host, "leaf");
}

}  // namespace rdmastat::test
