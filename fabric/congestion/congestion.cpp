#include "fabric/congestion/congestion.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "counters/totals.h"
#include "fabric/checks/checks.h"
#include "fabric/compare/comparison.h"
#include "fabric/tiers.h"
#include "fabric/waiting.h"

namespace rdmastat::fabric {
namespace {

using Ends = std::vector<End>;

// A port with a queue always sends or waits. Delimiters and link packets, which no counter has, take the
// rest.
constexpr double kNeverIdle = 0.98;

// With small packets, or a queue for only most of the time, a bottleneck shows less. That is evidence only
// where nothing else explains the waiting.
constexpr double kNearlyFull = 0.85;

// What the sending end of a link did, in shares of the time.
struct Load {
    std::optional<double> used;
    std::optional<double> waiting;
    bool may_wait_more = false;  // Its counter has filled up or was cleared.

    bool is_held() const { return waiting >= kHeldBack; }
    bool is_known() const { return is_held() || (used && waiting && !may_wait_more); }
    bool is_never_idle() const { return occupied() >= kNeverIdle; }
    double occupied() const { return used.value_or(0) + waiting.value_or(0); }
};

// The ways out of a switch that what comes in by one port waits for.
struct Blame {
    Ends ways = {};
    RootKind failure = RootKind::kBursts;  // If there are none.
    Ends suspects = {};
};

// A bit for each sender, by its position.
class SenderSet {
public:
    void add(size_t sender) {
        words_.resize(std::max(words_.size(), sender / kBits + 1));
        words_[sender / kBits] |= uint64_t{1} << sender % kBits;
    }

    // Whether any was new.
    bool add(const SenderSet& others) {
        words_.resize(std::max(words_.size(), others.words_.size()));
        uint64_t fresh = 0;
        for (size_t i = 0; i < others.words_.size(); ++i) {
            fresh |= others.words_[i] & ~words_[i];
            words_[i] |= others.words_[i];
        }
        return fresh != 0;
    }

    std::vector<size_t> members() const {
        std::vector<size_t> senders;
        for (size_t i = 0; i < words_.size() * kBits; ++i) {
            if ((words_[i / kBits] >> i % kBits & 1) != 0) senders.push_back(i);
        }
        return senders;
    }

private:
    static constexpr size_t kBits = 64;

    std::vector<uint64_t> words_;
};

struct WaitingTree {
    CongestionRoot root;
    SenderSet senders;
};

class RootSearch {
public:
    RootSearch(const Sweep& before, const Sweep& after) : sweep_(after), topology_(*after.topology) {
        measure(Baseline(before, after));
    }

    Congestion run() {
        Ends held;
        for (const auto& [end, load] : loads_) {
            if (load.is_held()) held.push_back(end);
        }
        if (held.empty()) return std::move(found_);
        tiers_ = tiers_of(topology_);
        defects_ = slow_links_in(sweep_);
        for (const End end : held) follow(end);

        spread_senders(held);

        std::vector<WaitingTree> trees;
        for (const End end : roots_) trees.push_back(tree_of(kind_of_root(end), {end}));
        found_.roots = costliest_first(std::exchange(trees, {}));
        for (const auto& [where, ends] : dead_ends_)
            trees.emplace_back(tree_of(where.second, ends)).root.suspects = suspects_[where];
        // What is left leads to neither.
        for (const End end : held) {
            if (!explained_.contains(end)) trees.push_back(tree_of(RootKind::kCircle, {on_circle_from(end)}));
        }
        found_.unexplained = costliest_first(std::move(trees));
        return std::move(found_);
    }

private:
    void measure(const Baseline& baseline) {
        std::map<End, double> received;  // By the end that sent it.
        for (const End end : topology_.linked_ports()) {
            if (topology_.state_of(end) != mad::PortState::kActive) continue;
            const PortCounters* port = sweep_.find(end);
            const Difference moved =
                (port != nullptr ? baseline.difference_of(*port) : std::nullopt).value_or(Difference{});
            const auto share = [&](Role role) -> std::optional<double> {
                const std::optional<double> bytes = rate_of(moved, role);
                if (!bytes || gbps_of(end) <= 0) return std::nullopt;
                return std::min(1.0, in_gbps(*bytes) / gbps_of(end));
            };
            loads_[end] = {share(Role::kTxBytes), share_waiting(sweep_, end, moved),
                           !total_of(moved, Role::kTransmitWait).value_or(Amount{}).is_exact()};
            if (const std::optional<double> in = share(Role::kRxBytes); in && peer_of(end))
                received[*peer_of(end)] = *in;
        }
        for (auto& [end, load] : loads_) {
            if (!load.used && received.contains(end)) load.used = received[end];
            // One lane also waits while the port sends another's packets, and that is no time lost.
            if (load.waiting && load.used) load.waiting = std::min(*load.waiting, 1 - *load.used);
            if (load.is_known()) {
                ++found_.judged_ports;
            } else if (!topology_.is_inside_chip(end)) {
                found_.gaps.push_back({end, why_unknown(baseline, end, load)});
            }
        }
    }

    std::string why_unknown(const Baseline& baseline, End end, const Load& load) const {
        const PortCounters* port = sweep_.find(end);
        const std::optional<Difference> moved =
            port != nullptr ? baseline.difference_of(*port) : std::nullopt;
        if (!moved) return "a sample lacks the counters";
        if (load.may_wait_more) return "port_xmit_wait is saturated or was reset";
        if (gbps_of(end) <= 0) return "the link's rate is not known";
        if (!load.waiting) return "there is no port_xmit_wait";
        return total_of(*moved, Role::kTxBytes) ? "the traffic counters are saturated or were reset"
                                                : "a sample lacks the counters";
    }

    std::optional<End> peer_of(End end) const { return topology_.port(end).peer; }
    double gbps_of(End end) const {
        return topology_.mode_of(end).value_or(mad::LinkMode{}).data_gbps().value_or(0);
    }
    bool leads_to_host(End end) const { return peer_of(end) && !topology_.node(*peer_of(end)).is_switch(); }
    FabricPort::Key link_of(End end) const {
        return topology_.fabric_port(std::min(end, peer_of(end).value_or(end))).key();
    }
    bool is_degraded(End end) const { return defects_.contains(link_of(end)); }

    // No packet goes back the way it came, nor up again once it has come down.
    bool can_turn(End in, End out) const {
        const std::optional<End> next = peer_of(out);
        const unsigned tier = tiers_[out.node];
        return !next || (*next != in && (next->node != in.node || !topology_.node(in).is_switch()) &&
                         !(tiers_[in.node] > tier && tiers_[next->node] > tier));
    }

    Ends ways_on_from(End in) const {
        Ends ways = topology_.linked_ports(peer_of(in).value().node);
        std::erase_if(ways, [&](End out) { return !loads_.contains(out) || !can_turn(in, out); });
        return ways;
    }

    // A flow at line rate fills each link on its way and holds nobody back. It comes in without waiting.
    size_t flows_passing_into(const Ends& full) const {
        size_t flows = 0;
        for (const End port : topology_.linked_ports(full.front().node)) {
            const auto in = peer_of(port) ? loads_.find(*peer_of(port)) : loads_.end();
            const auto may_fill = [&](End out) {
                return can_turn(in->first, out) && gbps_of(out) == gbps_of(port);
            };
            if (in != loads_.end() && in->second.used >= kNeverIdle && std::ranges::any_of(full, may_fill))
                ++flows;
        }
        return flows;
    }

    // Of those that wait themselves or are never idle.
    Blame sure_blame_for(End in) const {
        Blame blame;
        Ends full;
        for (const End out : ways_on_from(in)) {
            const Load& load = loads_.at(out);
            if (load.is_held() || load.is_never_idle())
                (load.is_held() || is_degraded(out) ? blame.ways : full).push_back(out);
        }
        const size_t passing = full.empty() ? 0 : flows_passing_into(full);
        // A port waits only while what it feeds is occupied, so little waiting does not explain much.
        double occupied = 0;
        for (const End out : blame.ways)
            occupied += loads_.at(out).may_wait_more ? 1 : loads_.at(out).occupied();
        const bool is_explained = !blame.ways.empty() && occupied >= kNearlyFull * *loads_.at(in).waiting;
        if (passing == 0 || (!is_explained && full.size() == 1)) {
            blame.ways.insert(blame.ways.end(), full.begin(), full.end());
        } else if (!is_explained) {
            return {{}, RootKind::kSeveralFull, full};
        }
        if (!is_explained && full.empty()) blame.ways.clear();
        return blame;
    }

    Blame blame_for(End in) const {
        if (!peer_of(in)) return {{}, RootKind::kUnread};
        Blame blame = sure_blame_for(in);
        if (!blame.ways.empty() || !blame.suspects.empty()) return blame;
        Ends ways = ways_on_from(in);
        std::ranges::copy_if(ways, std::back_inserter(blame.suspects),
                             [&](End out) { return !loads_.at(out).is_known(); });
        if (!blame.suspects.empty()) return {{}, RootKind::kUnread, blame.suspects};
        if (ways.empty()) return blame;
        const End fullest =
            *std::ranges::max_element(ways, {}, [&](End out) { return loads_.at(out).occupied(); });
        (loads_.at(fullest).occupied() >= kNearlyFull ? blame.ways : blame.suspects).push_back(fullest);
        return blame;
    }

    // It is held back, or is to blame for a port that is.
    void follow(End start) {
        for (Ends left{start}; !left.empty();) {
            const End end = left.back();
            left.pop_back();
            if (!onward_.try_emplace(end).second) continue;
            const Load& load = loads_.at(end);
            Blame blame;
            if (!leads_to_host(end) && load.is_held()) {
                blame = blame_for(end);
                if (blame.ways.empty()) note_dead_end(end, blame);
            } else if (!leads_to_host(end) && peer_of(end) && load.waiting >= 1 - kNeverIdle) {
                // A link on the way to a root can be all but full.
                blame = sure_blame_for(end);
            }
            if (blame.ways.empty() && (leads_to_host(end) || !load.is_held())) roots_.insert(end);
            for (const End out : blame.ways) behind_[out].push_back(end);
            left.insert(left.end(), blame.ways.begin(), blame.ways.end());
            onward_[end] = std::move(blame.ways);
        }
    }

    void note_dead_end(End end, const Blame& blame) {
        const DeadEnd where{peer_of(end) ? End{peer_of(end)->node, 0} : end, blame.failure};
        dead_ends_[where].push_back(end);
        Ends& suspects = suspects_[where];
        std::ranges::copy_if(blame.suspects, std::back_inserter(suspects),
                             [known = suspects](End out) { return std::ranges::count(known, out) == 0; });
    }

    End on_circle_from(End end) const {
        for (std::set<End> passed; passed.insert(end).second;) end = onward_.at(end).front();
        return end;
    }

    RootKind kind_of_root(End end) const {
        if (loads_.at(end).is_held()) return RootKind::kSlowReceiver;
        if (is_degraded(end)) return RootKind::kDegradedLink;
        return leads_to_host(end) ? RootKind::kIncast : RootKind::kFullLink;
    }

    // All at once, since the trees of many roots overlap.
    void spread_senders(const Ends& held) {
        std::ranges::copy_if(held, std::back_inserter(senders_),
                             [&](End end) { return !topology_.node(end).is_switch(); });
        for (size_t i = 0; i < senders_.size(); ++i) {
            senders_at_[senders_[i]].add(i);
            lost_gbps_.push_back(loads_.at(senders_[i]).waiting.value_or(0) * gbps_of(senders_[i]));
        }
        for (std::set<End> changed(senders_.begin(), senders_.end()); !changed.empty();) {
            for (const End end : std::exchange(changed, {})) {
                const SenderSet& here = senders_at_[end];
                for (const End out : onward_.at(end)) {
                    if (senders_at_[out].add(here)) changed.insert(out);
                }
            }
        }
    }

    // Of several ports, that which waits most stands for all.
    WaitingTree tree_of(RootKind kind, const Ends& ends) {
        const End port = *std::ranges::max_element(ends, {}, [&](End end) { return loads_.at(end).waiting; });
        WaitingTree tree{{kind, port, loads_.at(port).used, loads_.at(port).waiting.value_or(0)}, {}};
        if (kind == RootKind::kDegradedLink) tree.root.defect = defects_.at(link_of(port)).front().message;
        for (const End end : ends) tree.senders.add(senders_at_[end]);
        for (const size_t sender : tree.senders.members()) {
            ++tree.root.sender_count;
            tree.root.lost_gbps += lost_gbps_[sender];
        }
        for (Ends left = ends; !left.empty();) {
            const End end = left.back();
            left.pop_back();
            if (explained_.insert(end).second) std::ranges::copy(behind_[end], std::back_inserter(left));
        }
        return tree;
    }

    std::vector<CongestionRoot> costliest_first(std::vector<WaitingTree> trees) const {
        std::ranges::stable_sort(trees, std::greater{},
                                 [](const WaitingTree& tree) { return tree.root.lost_gbps; });
        std::vector<CongestionRoot> roots;
        for (WaitingTree& tree : trees) {
            CongestionRoot& root = roots.emplace_back(std::move(tree.root));
            if (roots.size() > kMostRootsWithSenders) continue;
            for (const size_t sender : tree.senders.members()) root.senders.push_back(senders_[sender]);
        }
        return roots;
    }

    using DeadEnd = std::pair<End, RootKind>;  // At a switch, or at a port that leads out of sight.

    const Sweep& sweep_;
    const Topology& topology_;
    Congestion found_;
    std::map<End, Load> loads_;  // Of the active ports.
    std::vector<unsigned> tiers_;
    std::map<FabricPort::Key, Findings> defects_;
    std::map<End, Ends> onward_;  // What a port waits for,
    std::map<End, Ends> behind_;  // and the reverse.
    std::set<End> roots_;
    std::map<DeadEnd, Ends> dead_ends_;
    std::map<DeadEnd, Ends> suspects_;
    std::set<End> explained_;
    Ends senders_;                   // The hosts' ports that are held back,
    std::vector<double> lost_gbps_;  // and what each has lost.
    std::map<End, SenderSet> senders_at_;
};

}  // namespace

std::string_view name_of(RootKind kind) {
    constexpr std::array kNames{"slow-receiver", "incast", "full-link",    "degraded-link",
                                "unread",        "bursts", "several-full", "circle"};
    return kNames.at(static_cast<size_t>(kind));
}

Congestion find_congestion(const Sweep& before, const Sweep& after) {
    return RootSearch(before, after).run();
}

}  // namespace rdmastat::fabric
