#include <algorithm>

#include "base/text.h"
#include "fabric/checks/checks.h"
#include "fabric/comparison.h"

namespace rdmastat::fabric {
namespace {

constexpr std::string_view kAdvice =
    "Check the cabling. If the change is wanted, save a new file with 'rdmastat fabric topology'.";

class Differences {
public:
    Differences(const Topology& expected, const Topology& found, Report& report)
        : expected_(expected),
          found_(found),
          report_(report),
          matches_(expected.nodes.size()),
          origins_(found.nodes.size()) {}

    void report() {
        match_nodes();
        for (const End end : expected_.links()) {
            if (expected_.port(end).peer) compare_link(end);
        }
        for (const End end : found_.links()) {
            const std::optional<End> peer = found_.port(end).peer;
            if (peer && is_spare(end) && is_spare(*peer))
                add(Severity::kWarning, found_.place_of(end), "this link is not in the file");
        }
    }

private:
    void add(Severity severity, Place place, std::string message) {
        report_.add(severity, std::move(place), std::move(message), kAdvice);
    }

    // After a gap it may only have gone unseen, unless a port that should lead to it is down.
    void add_missing(std::string_view what, End place, const std::vector<End>& its_ports) {
        const bool is_certain =
            found_.gaps.empty() || std::ranges::any_of(its_ports, [&](End end) {
                const std::optional<End> there = found_for(expected_.port(end).peer.value_or(end));
                return there && found_.port(*there).info && !found_.port(*there).is_linked();
            });
        add(is_certain ? Severity::kCritical : Severity::kUnknown, expected_.place_of(place),
            cat("this ", what,
                is_certain ? " is missing" : " was not seen, but parts of the fabric do not answer"));
    }

    bool match(uint32_t expected, std::optional<uint32_t> found) {
        if (!found || origins_[*found] || matches_[expected]) return false;
        matches_[expected] = found;
        origins_[*found] = expected;
        return true;
    }

    static End entry_of(const Topology& topology, uint32_t node) {
        const std::vector<End> ends = topology.linked_ports(node);
        return topology.nodes[node].is_switch() || ends.empty() ? End{node, 0} : ends.front();
    }

    void match_nodes() {
        const NodeIndex index(found_);
        for (uint32_t node = 0; node < matches_.size(); ++node)
            match(node, index.find(expected_.nodes[node]));
        for (uint32_t node = 0; node < matches_.size(); ++node) {
            const Node& wanted = expected_.nodes[node];
            if (match(node, index.find_described(wanted.description))) {
                add(Severity::kWarning, found_.place_of(entry_of(found_, *matches_[node])),
                    "it was replaced: the file gives it the GUID " + mad::guid_text(wanted.info.guid));
            }
        }
        for (uint32_t node = 0; node < matches_.size(); ++node) {
            if (!matches_[node]) add_missing("node", entry_of(expected_, node), expected_.linked_ports(node));
        }
        for (uint32_t node = 0; node < origins_.size(); ++node) {
            if (!origins_[node])
                add(Severity::kWarning, found_.place_of(entry_of(found_, node)),
                    "this node is not in the file");
        }
    }

    std::optional<End> found_for(End end) const {
        const std::optional<uint32_t> node = matches_[end.node];
        return node && end.port < found_.nodes[*node].ports.size() ? std::optional(End{*node, end.port})
                                                                   : std::nullopt;
    }

    // A port of a known node that should have no cable. Any other has been reported from the file's side.
    bool is_spare(End end) const {
        if (!origins_[end.node]) return false;
        const std::vector<Port>& ports = expected_.nodes[*origins_[end.node]].ports;
        return end.port >= ports.size() || !ports[end.port].peer;
    }

    void compare_link(End end) {
        const End peer = *expected_.port(end).peer;
        if (!matches_[end.node] || !matches_[peer.node]) return;
        for (const auto& [near, far] : {std::pair{end, peer}, std::pair{peer, end}}) {
            const std::optional<End> here = found_for(near);
            if (!here || !found_.port(*here).peer) continue;
            if (found_.port(*here).peer == found_for(far)) return compare_mode(end, *here);
            return add(Severity::kCritical, found_.place_of(*here),
                       "this port should lead to " + expected_.name_of(far));
        }
        add_missing("link", end, {end, peer});
    }

    void compare_mode(End expected, End found) {
        const mad::LinkMode wanted = expected_.mode_of(expected).value_or(mad::LinkMode{});
        const std::optional<mad::LinkMode> mode = found_.mode_of(found);
        // Only Mellanox's attribute tells FDR10 from QDR, so a file may have either for it.
        const auto is_as_planned = [&](std::optional<mad::Speed> speed) {
            if (speed == mad::Speed::kFdr10 && wanted.speed == mad::Speed::kQdr) return true;
            const bool may_be_fdr10 =
                speed == mad::Speed::kQdr && found_.node(found).info.vendor != mad::kMellanox;
            return !wanted.speed || speed == wanted.speed ||
                   (may_be_fdr10 && wanted.speed == mad::Speed::kFdr10);
        };
        if (mode && ((wanted.lanes && wanted.lanes != mode->lanes) || !is_as_planned(mode->speed)))
            add(Severity::kWarning, found_.place_of(found),
                cat("it runs at ", mode->text(), ", and the file says ", wanted.text()));
    }

    const Topology& expected_;
    const Topology& found_;
    Report& report_;
    std::vector<std::optional<uint32_t>> matches_;  // For each expected node, the one that was found.
    std::vector<std::optional<uint32_t>> origins_;  // The reverse.
};

}  // namespace

void check_topology(const Evidence& evidence, Report& report) {
    Differences(*evidence.expected, evidence.topology(), report).report();
}

}  // namespace rdmastat::fabric
