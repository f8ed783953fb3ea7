#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "model/link.h"

namespace rdmastat {

// A port as its host knows it.
struct HostPort {
    std::string device;
    uint32_t port = 0;
    std::shared_ptr<const Namespace> netns = nullptr;
    std::optional<std::string> slave = std::nullopt;  // Of a bond, where each has a cable of its own.

    std::string text() const;
};

// A node of the fabric or one of its ports, whichever topology it was seen in.
struct FabricPort {
    uint64_t guid = 0;        // The node's, or 0 if a file gave none.
    std::string description;  // Or the GUID, if it has none.
    std::string name;         // What people call it.
    std::string label;        // With the GUID, if another node has that name too.
    std::optional<uint8_t> port = std::nullopt;
    std::optional<std::string> port_label = std::nullopt;  // On the front of a switch.

    // The same for a node in every topology.
    using NodeKey = std::pair<uint64_t, std::string>;
    NodeKey node_key() const { return {guid, guid != 0 ? "" : description}; }

    // Likewise for a port. Port 0 stands for the whole node.
    using Key = std::pair<NodeKey, uint8_t>;
    Key key() const { return {node_key(), port.value_or(0)}; }

    std::optional<std::string> guid_text() const;
    std::string text() const;
};

// "33 [1/17/1]".
std::string number_and_label(uint8_t port, const std::optional<std::string>& label);

// "leaf0/33 [1/17/1]", with the parts that are known.
std::string port_text(const std::string& node, std::optional<uint8_t> port,
                      const std::optional<std::string>& label);

// Where something is. Empty for the whole.
struct Place {
    std::optional<HostPort> link = std::nullopt;
    std::optional<FabricPort> node = std::nullopt;
    std::optional<FabricPort> peer = std::nullopt;  // Where the node's port leads.
    std::string host = {};                          // Empty on a switch, and where it is not known.

    static Place of(const Link& port) { return {HostPort{port.device, port.port, port.netns}}; }
    bool is_at(const Link& other) const {
        return link && link->device == other.device && link->port == other.port;
    }

    std::optional<std::string> port_label() const { return node ? node->port_label : std::nullopt; }
    std::optional<std::string> peer_port_label() const { return peer ? peer->port_label : std::nullopt; }

    std::string text() const;
};

// A member of a part that a place may lack.
template <class Part, class Member>
auto member_of(const std::optional<Part>& part, Member member) {
    return part ? std::optional(std::invoke(member, *part)) : std::nullopt;
}

}  // namespace rdmastat
