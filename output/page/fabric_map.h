#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/json_writer.h"
#include "fabric/checks/spots.h"
#include "fabric/compare/comparison.h"

namespace rdmastat::output {

// The nodes and links of a page's map, each with the worst that was found there.
// A place may be from an earlier topology, or from a plan.
class FabricMap {
public:
    explicit FabricMap(const fabric::Evidence& evidence);

    // A port without a link is then drawn too, since that is where a cable was.
    void mark(const Place& place, Severity severity);

    Severity worst_on(fabric::End end, std::optional<fabric::End> peer) const;

    // Those that this fabric has.
    std::vector<fabric::End> ends_of(const Place& place) const;
    Json ends_json(const std::vector<Place>& places) const;

    // The members "nodes" and "links", with what the map needs and whatever these add.
    using AddToNode = std::function<void(Json&, uint32_t)>;
    using AddToLink = std::function<void(Json&, fabric::End, std::optional<fabric::End>)>;
    void write(JsonWriter& writer, const AddToNode& add_to_node = nullptr,
               const AddToLink& add_to_link = nullptr) const;

private:
    std::vector<fabric::End> ends_of(const std::optional<FabricPort>& port) const;
    Severity worst_at(fabric::End end) const;

    const fabric::Topology& topology_;
    fabric::NodeIndex index_;
    fabric::Spots spots_;
    std::multimap<FabricPort::NodeKey, uint32_t> by_key_;
    std::map<fabric::End, std::optional<fabric::End>> links_;
    std::set<fabric::End> far_ends_;                   // Of the links that are gone.
    std::map<fabric::End, std::string> former_peers_;  // Where only one end of such a link is left.
    std::map<fabric::End, Severity> worst_;
};

}  // namespace rdmastat::output
