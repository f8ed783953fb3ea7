#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "mad/transport.h"
#include "tests/support/program.h"

// A fabric that answers with bytes laid out here from the specification, without libibmad. It does what ibsim
// cannot.
namespace rdmastat::test {

// Big-endian, at an offset in the datagram.
void put(mad::Datagram& bytes, size_t offset, size_t size, uint64_t value);
uint64_t get(const mad::Datagram& bytes, size_t offset, size_t size);

struct ScriptedNode {
    std::string description;
    uint64_t guid;
    uint16_t lid;
    bool is_switch;
    std::vector<std::pair<size_t, uint8_t>> peers = {{}};  // By port: the node and its port.
    uint16_t agent_capabilities = 0x1200;
    uint32_t agent_capabilities_2 = 0;
    uint16_t fec_mode = 0;
    bool is_master = false;  // It runs the subnet manager.

    // By attribute, for all ports: offset in the attribute, size and value. Any other attribute is not
    // supported.
    std::map<uint16_t, std::vector<std::tuple<size_t, size_t, uint64_t>>> counters = {{0x12, {}}, {0x1d, {}}};
};

struct Exchange {
    size_t node;
    bool is_performance;
    uint16_t attribute;
    mad::Datagram request;
    mad::Transport::Arrival reply;
    Nanoseconds delay = std::chrono::microseconds(200);
    bool is_lost = false;
};

class ScriptedFabric {
public:
    explicit ScriptedFabric(ScriptedClock& clock) : clock_(clock) {}

    // Node 0 is the local one. Names that start with h are adapters, and each link is 4xHDR.
    ScriptedNode& node(const std::string& name);
    void cable(const std::string& a, const std::string& b);

    mad::Connector connector();

    std::vector<ScriptedNode> nodes;
    std::function<void(Exchange&)> tamper = [](Exchange&) {};
    std::vector<Exchange> history;
    size_t most_in_flight = 0;
    size_t most_for_one_agent = 0;

private:
    class Port;

    Exchange answer(const mad::Datagram& request, uint16_t lid) const;
    uint8_t way_out(size_t from, size_t to) const;
    bool fill(Exchange& exchange, uint8_t entry) const;

    ScriptedClock& clock_;
    std::mutex mutex_;  // Each local port is asked by a thread of its own.
};

// The whole program, with h0, h1 and h2 on the switch leaf.
class FabricTest : public ProgramTest {
protected:
    FabricTest();

    ScriptedFabric fabric{clock};
};

}  // namespace rdmastat::test
