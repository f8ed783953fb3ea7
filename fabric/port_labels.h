#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fabric/topology.h"

// What the front of a switch calls its ports, such as 1/17/1 for port 33.
namespace rdmastat::fabric {

inline constexpr uint16_t kQuantum2 = 0xd2f2;
inline constexpr uint8_t kTwinCagePorts = 64;

// As a file gave it, or else as the model tells it. Absent where that is just the number.
std::optional<std::string> port_label(const Node& node, uint8_t port);

// Keeps what a file says, unless that is no label. An adapter's is its PCI address, which is on no front.
void set_port_label(Node& node, uint8_t port, std::string_view label);

// Whether a person may mean a label by it: "1/17/1", "17/1", "IB1/17" or "sw17p1".
bool is_port_label(std::string_view text);

// The port that has this label, or else this number. The chip's "1/" in front may be left out.
std::optional<uint8_t> port_labelled(const Node& node, std::string_view text);

// "leaf7 has no port '1/40/1'; ...".
std::string no_such_label_text(const Node& node, std::string_view text);

struct LabelledName {
    std::string_view node;
    std::string_view label;
};

// "leaf7" and "1/17/1", for "leaf7/1/17/1" and for "leaf7/33 [1/17/1]".
std::optional<LabelledName> split_at_label(std::string_view text);

}  // namespace rdmastat::fabric
