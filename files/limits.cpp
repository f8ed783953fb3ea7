#include "files/limits.h"

#include "base/error.h"
#include "base/text.h"
#include "fabric/read/discovery.h"

namespace rdmastat::files {

void NodeTally::add(uint8_t ports) {
    ++nodes_;
    ports_ += ports;
    require_room();
}

void NodeTally::widen(fabric::Node& node, uint8_t ports) {
    if (ports <= node.info.ports) return;
    ports_ += size_t{ports} - node.info.ports;
    require_room();
    node.info.ports = ports;
    node.ports.resize(ports + 1U);
}

void NodeTally::require_room() const {
    if (nodes_ > fabric::kMostNodes || ports_ > kMostPorts)
        throw Error("the fabric is past the limit of 49,151 nodes and 500,000 ports");
}

void require_within_limits(const fabric::Topology& topology) {
    NodeTally tally;
    for (const fabric::Node& node : topology.nodes) tally.add(node.info.ports);
}

void require_readable(std::string_view kind_of_file, size_t bytes, const std::function<void()>& inspect) {
    try {
        if (bytes > kMostFileBytes)
            throw Error(cat("it is larger than the limit of ", kMostFileBytes >> 20, " MiB"));
        inspect();
    } catch (const Error& error) {
        throw Error(
            cat("the ", kind_of_file, " is not written, since it could not be read again: ", error.what()));
    }
}

}  // namespace rdmastat::files
