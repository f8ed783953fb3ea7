#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fabric/addresses.h"
#include "fabric/hardware/survey.h"
#include "fabric/port_labels.h"
#include "fabric/topology.h"

// The nodes that a word of the command line stands for.
namespace rdmastat::fabric {

struct Target {
    uint32_t node;
    std::optional<uint8_t> port;  // If the text named one.

    bool operator==(const Target&) const = default;
};

// The nodes that a description or name fits, in their order.
class NameIndex {
public:
    explicit NameIndex(const Topology& topology);

    std::span<const uint32_t> find(std::string_view text) const;
    std::span<const uint32_t> find_exactly(std::string_view text) const {
        return find_by(kExactly, std::string(text));
    }

private:
    // The first that fits any node decides.
    enum Closeness : size_t { kExactly, kInAnyCase, kByFirstWord, kWithoutDomain, kClosenessCount };

    std::span<const uint32_t> find_by(size_t closeness, const std::string& key) const;

    std::array<std::unordered_map<std::string, std::vector<uint32_t>>, kClosenessCount> by_text_;
};

class TargetFinder {
public:
    explicit TargetFinder(const Topology& topology);

    // Empty if it names nothing. It takes no list.
    std::vector<Target> find(std::string_view text) const;

private:
    std::vector<Target> find_labelled(const LabelledName& name) const;
    std::vector<Target> find_whole(std::string_view text) const;
    void add_numbered(std::string_view text, std::map<uint32_t, std::optional<uint8_t>>& matches) const;

    const Topology& topology_;
    Addresses addresses_;
    NameIndex names_;
};

// Whether it is worth asking every module of a live fabric, which a mistyped name is not.
bool may_be_serial(std::string_view text);

// The node with that serial, or the ports with that cable or module.
std::vector<Target> targets_with_serial(const Survey& survey, std::string_view text);
using SerialFinder = std::function<std::vector<Target>(std::string_view)>;

// Hands `take` the text, or else each name of the list that it is. Throws for those that it does not know.
void take_each_name(const Topology& topology, std::string_view text,
                    const std::function<bool(std::string_view)>& take);

std::optional<uint16_t> lid_in(std::string_view text);

// With 0x, or as 16 digits: bare, as sysfs writes them, or after the "S-" of a topology file.
std::optional<Guid> guid_in(std::string_view text);

// The text without the /PORT at its end, if it has one.
std::string_view without_port(std::string_view text);

// A LID, a GID, a node's or port's GUID, a description or name, perhaps with /PORT; a host's name, for all
// its adapters; or a list of those, such as gpu[01-16]. Throws if one names nothing, or several nodes that
// are no one host's.
std::vector<Target> find_targets(const Topology& topology, std::string_view text,
                                 const SerialFinder& find_serial = nullptr);

// Throws unless it names one node.
Target find_target(const Topology& topology, std::string_view text);

// The port at which a target is reached.
End address_of(const Topology& topology, const Target& target);

}  // namespace rdmastat::fabric
