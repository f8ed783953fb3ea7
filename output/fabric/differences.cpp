#include "output/fabric/differences.h"

#include "base/text.h"
#include "output/table.h"

namespace rdmastat::output {
namespace {

std::string change_words(const fabric::DiffRow& row) {
    const auto& [aspect, place, before, after, counter] = row;
    if (counter) {
        if (counter->amount.movement == Movement::kReset)
            return cat(counter->name, " was reset: ", *before, " -> ", *after);
        return cat(counter->name, " rose by ", counter->amount.delta,
                   counter->amount.is_exact() ? "" : " or more");
    }
    if (before && after) return cat(*before, " -> ", *after);
    if (aspect == fabric::Aspect::kNode) return after ? cat("new ", *after) : cat(*before, " is gone");
    return after ? "new, to " + *after : "gone, led to " + *before;
}

}  // namespace

Json diff_row_json(const fabric::DiffRow& row) {
    const auto& [aspect, place, before, after, counter] = row;
    Json json = Json::object();
    json.set("change", name_of(aspect))
        .set_or_null("node", member_of(place.node, &FabricPort::description))
        .set_or_null("guid", member_of(place.node, &FabricPort::guid_text))
        .set_or_null("port", member_of(place.node, &FabricPort::port))
        .set_or_null("name", member_of(place.node, &FabricPort::name))
        .set_or_null("peer_name", member_of(place.peer, &FabricPort::name))
        .set_or_null("peer_port", member_of(place.peer, &FabricPort::port))
        .set("port_label", place.port_label())
        .set("peer_port_label", place.peer_port_label())
        .set_or_null("before", before)
        .set_or_null("after", after);
    if (counter)
        json.set("counter", counter->name)
            .set("delta", counter->amount.delta)
            .set("reset", counter->amount.movement == Movement::kReset)
            .set("saturated", counter->amount.movement == Movement::kSaturated);
    return json;
}

std::string diff_rows_text(const std::vector<fabric::DiffRow>& rows) {
    if (rows.empty()) return "No changes.\n";
    Table table({{"WHAT"}, {"WHERE"}, {"CHANGE"}});
    for (const fabric::DiffRow& row : rows)
        table.add(
            {cat(name_of(row.aspect)), row.place.node ? row.place.text() : "the master", change_words(row)});
    return table.take_all();
}

}  // namespace rdmastat::output
