#include "fabric/checks/sites.h"

#include <algorithm>
#include <deque>
#include <set>

#include "base/error.h"
#include "base/printable.h"
#include "base/text.h"
#include "fabric/compare/comparison.h"
#include "health/known/faults.h"

namespace rdmastat::fabric {
namespace {

class FabricSites final : public known::Sites {
public:
    FabricSites(const Evidence& evidence, const Focus* focus)
        : evidence_(evidence), found_(evidence.topology()), focus_(focus), spots_(found_, evidence) {
        for (const Spots::View& view : spots_.views()) finders_.emplace_back(*view.topology);
    }

    // A switch stands for itself, and an adapter for its cables too. A LID may be another port's tomorrow.
    std::vector<known::Site> named(const std::string& text) const override {
        if (text == known::kWhole) return {at({})};
        std::vector<known::Site> sites;
        std::set<Spot> seen;
        const auto add = [&](Spot spot) {
            if (seen.insert(spot).second) sites.push_back(site_at(spot, std::nullopt));
        };
        for (size_t view = 0; view < finders_.size() && !lid_in(without_port(text)); ++view) {
            const Topology& topology = *spots_.views()[view].topology;
            for (const Target& target : targets_in(view, text)) {
                const End end{target.node, target.port.value_or(0)};
                add(spots_.of(view, end));
                if (target.port || topology.node(end).is_switch()) continue;
                for (const End port : topology.linked_ports(end.node)) add(spots_.of(view, port));
            }
        }
        return sites;
    }

    known::Site at(const Place& place) const override {
        const std::optional<Spot> here = spots_.of(place.node);
        if (here) return site_at(*here, spots_.of(place.peer));
        known::Site whole{place, cat(known::kWhole), cat(known::kWhole)};
        whole.is_judged = focus_ == nullptr && !evidence_.local_fault;
        return whole;
    }

private:
    using Spot = Spots::Spot;

    std::vector<Target> targets_in(size_t view, const std::string& text) const {
        try {
            return finders_[view].find(text);
        } catch (const Error&) {
            return {};
        }
    }

    const Topology& topology_of(Spot spot) const { return *spots_.views()[spot.view].topology; }

    static std::string key_of(Spot spot) { return cat(spot.view, ' ', spot.end.node, ' ', spot.end.port); }

    bool is_up(Spot spot) const {
        return spot.is_found() && (spot.end.port == 0 || found_.port(spot.end).peer);
    }

    // By its GUID, unless its name is sure to lead back to it.
    std::string name_of(Spot spot) const {
        const FabricPort port = topology_of(spot).fabric_port(spot.end);
        const bool is_sure = port.name == printable(port.name) && port.name.find('"') == std::string::npos &&
                             port.name == trim(port.name) && !lid_in(port.name) &&
                             port.name != known::kWhole && targets_in(spot.view, port.name).size() == 1;
        const std::string node = is_sure ? port.name : port.guid_text().value_or(port.name);
        return port_text(node, port.port, port.port ? std::nullopt : port.port_label);
    }

    known::Site site_at(Spot here, std::optional<Spot> there) const {
        known::Site site{topology_of(here).place_of(here.end), "", key_of(here)};
        // The end that will still be there tomorrow.
        const auto rank = [&](Spot spot) {
            return std::tuple(!spot.is_found(), !topology_of(spot).node(spot.end).is_switch(), spot);
        };
        site.name = name_of(there && rank(*there) < rank(here) ? *there : here);
        if (there) site.far_key = key_of(*there);
        if (here.end.port != 0 || topology_of(here).node(here.end).is_switch())
            site.is_up = is_up(here) && (!there || is_up(*there));
        if (here.is_found() && here.end.port != 0) site.gbps = found_.gbps_of(here.end);
        site.is_judged = !evidence_.local_fault && (focus_ == nullptr || focus_->has(here)) &&
                         (here.is_found() || found_.gaps.empty());
        return site;
    }

    const Evidence& evidence_;
    const Topology& found_;
    const Focus* focus_;
    Spots spots_;
    std::deque<TargetFinder> finders_;
};

}  // namespace

std::unique_ptr<known::Sites> sites_of(const Evidence& evidence, const CheckSet& checks, const Focus* focus) {
    auto sites = std::make_unique<FabricSites>(evidence, focus);
    sites->checks = checks;
    sites->is_complete = focus == nullptr && !evidence.local_fault;
    if (evidence.before && evidence.before->has_counters())
        sites->seconds = Baseline(*evidence.before, evidence.sweep).seconds();
    return sites;
}

}  // namespace rdmastat::fabric
