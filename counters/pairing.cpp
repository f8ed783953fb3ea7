#include "counters/pairing.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "model/job.h"

namespace rdmastat {
namespace {

// A QP's number is given away again. This leaves room for a slow gathering and for clocks that differ.
constexpr double kMostSecondsApart = 900;

constexpr size_t kMostTiesNamed = 3;

using Fits = std::vector<QpReport*>;

void require_one_time(const std::vector<QpReport>& qps) {
    if (qps.empty()) return;
    const auto [first, last] = std::ranges::minmax_element(qps, {}, &QpReport::time);
    if (last->time - first->time <= kMostSecondsApart) return;
    throw Error(cat("the QPs of ", quote(last->end.host), " were read ",
                    duration_text(last->time - first->time), " after those of ", quote(first->end.host),
                    ", or their clocks differ; gather all at one time"));
}

bool is_open(const QpReport& qp) { return qp.remote_number && !qp.peer; }

void join_ends(QpReport& one, QpReport& other) {
    one.peer = other.end;
    other.peer = one.end;
}

void note_tie(QpReport& qp, const Fits& fits, const QpReport* except) {
    qp.tied = fits.size() - (except != nullptr ? 1 : 0);
    for (const QpReport* fit : fits) {
        if (qp.some_tied.size() == kMostTiesNamed) break;
        if (fit != except) qp.some_tied.push_back(fit->end);
    }
}

// A QP that is connected to itself, as NCCL's for flushing are, expects nearly what it will send next.
bool may_be_its_own_peer(const QpReport& qp) {
    constexpr uint32_t kPsnMask = (1U << 24) - 1;
    constexpr uint32_t kMostInFlight = 1U << 16;
    if (!qp.send_psn || !qp.receive_psn) return true;
    const uint32_t ahead = (*qp.send_psn - *qp.receive_psn) & kPsnMask;
    return qp.progress == Progress::kIdle ? ahead == 0
                                          : std::min(ahead, kPsnMask + 1 - ahead) < kMostInFlight;
}

void pair_by_address(std::vector<QpReport>& qps) {
    std::map<std::tuple<std::string_view, uint32_t, uint32_t>, Fits> at_address;
    for (QpReport& qp : qps) {
        if (!qp.remote_number) continue;
        for (const std::string& address : qp.addresses.own)
            at_address[{address, qp.end.number, *qp.remote_number}].push_back(&qp);
    }
    const auto may_lead_to = [](const QpReport& from, const QpReport& to) {
        return !from.addresses.peer || std::ranges::count(to.addresses.own, *from.addresses.peer) > 0;
    };
    std::map<QpReport*, Fits> claims;
    for (QpReport& qp : qps) {
        if (!qp.remote_number || !qp.addresses.peer) continue;
        // Separate subnets may have the same LIDs.
        Fits fits = at_address[{*qp.addresses.peer, *qp.remote_number, qp.end.number}];
        std::erase_if(fits, [&](const QpReport* fit) { return !may_lead_to(*fit, qp); });
        if (fits.size() == 1) claims[fits.front()].push_back(&qp);
        if (fits.size() > 1) note_tie(qp, fits, nullptr);
    }
    for (const auto& [claimed, claimants] : claims) {
        if (claimants.size() == 1 && claimed->tied == 0) {
            join_ends(*claimed, *claimants.front());
            continue;
        }
        if (claimed->tied == 0) note_tie(*claimed, claimants, nullptr);
        for (QpReport* claimant : claimants) note_tie(*claimant, {claimed}, nullptr);
    }
}

std::string_view job_across_hosts(const QpReport& qp) {
    return qp.process.job && is_of_slurm(*qp.process.job) ? std::string_view(*qp.process.job) : "";
}

// What must agree besides the numbers and the type.
struct Evidence {
    bool job = false;
    bool psns = false;
};

// The QPs whose peer is still open, by what their peer would see of them.
class Candidates {
public:
    Candidates(std::vector<QpReport>& qps, Evidence evidence) : evidence_(evidence) {
        for (QpReport& qp : qps) {
            // With an address that led nowhere, its peer is not among these.
            if (!is_open(qp) || qp.addresses.peer) continue;
            // Many programs start at PSN 0, which so proves nothing.
            if (evidence.psns && (!qp.send_psn || !qp.receive_psn || *qp.send_psn + *qp.receive_psn == 0))
                continue;
            groups_[key_of(qp, false)].push_back(&qp);
        }
        if (evidence.psns) keep_those_at_rest();
    }

    // Those that fit one QP alone, which fits no other.
    void pair_the_unique() {
        for (const auto& [key, alike] : groups_) {
            const Fits* fits = fitting(*alike.front());
            if (fits == nullptr) continue;
            if (fits != &alike) {
                if (alike.size() == 1 && fits->size() == 1) join_ends(*alike.front(), *fits->front());
            } else if (alike.size() == 2 &&
                       !(may_be_its_own_peer(*alike[0]) && may_be_its_own_peer(*alike[1]))) {
                join_ends(*alike[0], *alike[1]);
            }
        }
    }

    void note_ties() {
        for (const auto& [key, alike] : groups_) {
            const Fits* fits = fitting(*alike.front());
            for (QpReport* qp : alike) {
                if (fits != nullptr && qp->tied == 0)
                    note_tie(*qp, *fits, fits == &alike && !may_be_its_own_peer(*qp) ? qp : nullptr);
            }
        }
    }

private:
    using Pair = std::pair<uint32_t, uint32_t>;
    using Key = std::tuple<Pair, Pair, std::string_view, std::string_view>;

    // The QPs of a collective pass through the same PSNs, so moving ones may agree by chance. After a single
    // sample, rest shows only in that every QP with these numbers has its counterpart.
    void keep_those_at_rest() {
        const auto numbers_of = [](const QpReport& qp) -> Pair {
            return std::minmax({qp.end.number, qp.remote_number.value_or(0)});
        };
        std::set<Pair> restless;
        for (const auto& [key, alike] : groups_) {
            if (fitting(*alike.front()) == nullptr) restless.insert(numbers_of(*alike.front()));
        }
        const auto may_move = [&](const QpReport* qp) {
            return qp->progress ? qp->progress != Progress::kIdle : restless.contains(numbers_of(*qp));
        };
        std::erase_if(groups_,
                      [&](const auto& group) { return std::ranges::any_of(group.second, may_move); });
    }

    Key key_of(const QpReport& qp, bool is_mirrored) const {
        const auto ordered = [&](uint32_t own, uint32_t other) {
            return is_mirrored ? Pair(other, own) : Pair(own, other);
        };
        return {ordered(qp.end.number, qp.remote_number.value_or(0)),
                evidence_.psns ? ordered(qp.send_psn.value_or(0), qp.receive_psn.value_or(0)) : Pair(),
                qp.type, evidence_.job ? job_across_hosts(qp) : ""};
    }

    const Fits* fitting(const QpReport& qp) const {
        const auto found = groups_.find(key_of(qp, true));
        return found != groups_.end() ? &found->second : nullptr;
    }

    Evidence evidence_;
    std::map<Key, Fits> groups_;
};

}  // namespace

void pair_qps(std::vector<QpReport>& qps) {
    require_one_time(qps);
    pair_by_address(qps);
    // The last is for a job that talks to a server outside it.
    for (const Evidence evidence : {Evidence{true, true}, Evidence{true, false}, Evidence{false, true}})
        Candidates(qps, evidence).pair_the_unique();
    Candidates(qps, {.job = true}).note_ties();
    for (QpReport& qp : qps) {
        if (!qp.peer) continue;
        qp.tied = 0;
        qp.some_tied.clear();
    }
}

}  // namespace rdmastat
