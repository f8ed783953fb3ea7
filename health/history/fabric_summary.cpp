#include "health/history/fabric_summary.h"

#include <algorithm>
#include <deque>

#include "base/text.h"

namespace rdmastat::history {
namespace {

constexpr uint8_t kNoWay = UINT8_MAX;

// By the port's GUID. Old recordings have only the node's, and some files of a fabric only descriptions.
class AttachmentIndex {
public:
    explicit AttachmentIndex(const std::vector<Attachment>& all) {
        for (const Attachment& attachment : all) {
            const FabricPort& port = attachment.port;
            if (attachment.port_guid != 0) by_port_.emplace(attachment.port_guid, &attachment);
            if (port.guid != 0) by_node_.emplace(std::pair(port.guid, *port.port), &attachment);
            if (port.guid == 0 && attachment.port_guid == 0)
                by_name_.emplace(std::pair(port.description, *port.port), &attachment);
        }
    }

    const Attachment* find(const HostSummary& host, const PortSummary& port) const {
        const HostPort& link = *port.place.link;
        const auto in = [](const auto& index, const auto& key) {
            return index.count(key) == 1 ? index.find(key)->second : nullptr;
        };
        if (const Attachment* found = in(by_port_, guid_in(port.identity.port_guid))) return found;
        if (const Attachment* found = in(by_node_, std::pair(guid_in(port.identity.node_guid), link.port)))
            return found;
        return in(by_name_,
                  std::pair(cat(host.host.substr(0, host.host.find('.')), ' ', link.device), link.port));
    }

private:
    std::multimap<uint64_t, const Attachment*> by_port_;
    std::multimap<std::pair<uint64_t, uint32_t>, const Attachment*> by_node_;
    std::multimap<std::pair<std::string, uint32_t>, const Attachment*> by_name_;
};

// The host knows its link's states better, and has a finer clock for what its own end counts.
bool is_news_for(const PortSummary& port, const Event& event) {
    if (event.sign == Sign::kLinkLost || event.sign == Sign::kNarrow) return false;
    return event.is_of_far_end || std::ranges::none_of(port.events, [&](const Event& own) {
               return own.sign == event.sign && own.finding.counter == event.finding.counter;
           });
}

// The link of a host that is not recorded is told at its switch port. Such a host may be switched off.
void hand_to_switch(Attachment& attachment, FabricSummary& fabric) {
    constexpr uint64_t kFlapsOfReboot = 3;
    const Cabling& last = attachment.cablings.back();
    if (attachment.events.empty() || !last.far_switch) return;
    PortSummary& port = fabric.switches[*last.far_switch].ports.emplace_back();
    port.place.node = last.far_end;
    port.name = last.far_end->text();
    for (const Cabling& cabling : attachment.cablings)
        port.cablings.push_back(
            {cabling.since, attachment.port, {cabling.serials.there, cabling.serials.here}});
    for (Event& event : attachment.events) {
        event.is_of_far_end =
            !event.is_of_far_end && event.sign != Sign::kLinkLost && event.sign != Sign::kNarrow;
        if (event.sign == Sign::kLinkLost && event.finding.value <= Quantity(kFlapsOfReboot))
            event.finding.severity = Severity::kNote;
        port.events.push_back(std::move(event));
    }
}

}  // namespace

uint64_t guid_in(const std::optional<std::string>& text) {
    std::string digits = text.value_or("");
    std::erase(digits, ':');
    return to_number<uint64_t>(digits, 16).value_or(0);
}

std::map<const PortSummary*, const Attachment*> attachments_of(const FabricSummary& fabric,
                                                               std::span<const HostSummary> hosts) {
    const AttachmentIndex index(fabric.attachments);
    std::map<const PortSummary*, const Attachment*> found;
    for (const HostSummary& host : hosts) {
        for (const PortSummary& port : host.ports) {
            if (const Attachment* attachment = index.find(host, port)) found.emplace(&port, attachment);
        }
    }
    return found;
}

void join_hosts(FabricSummary& fabric, std::span<HostSummary> hosts) {
    const AttachmentIndex index(fabric.attachments);
    for (HostSummary& host : hosts) {
        for (PortSummary& port : host.ports) {
            const Attachment* found = index.find(host, port);
            if (found == nullptr || found->cablings.empty()) continue;
            Attachment* attachment =
                &fabric.attachments[static_cast<size_t>(found - fabric.attachments.data())];
            port.cablings = attachment->cablings;
            Events events = std::exchange(attachment->events, {});
            std::erase_if(events, [&](const Event& event) { return !is_news_for(port, event); });
            for (Event& event : events) {
                if (!event.when->touches(*host.covered)) continue;
                event.finding.place = port.place;
                port.events.push_back(std::move(event));
            }
        }
    }
    for (Attachment& attachment : fabric.attachments) hand_to_switch(attachment, fabric);
    fabric.attachments = {};
}

const std::vector<uint8_t>& Ways::hops_from(uint32_t start) {
    const auto [entry, is_new] = hops_.try_emplace(start, fabric_.switches.size(), kNoWay);
    std::vector<uint8_t>& hops = entry->second;
    if (!is_new) return hops;
    hops[start] = 0;
    for (std::deque<uint32_t> front{start}; !front.empty(); front.pop_front()) {
        for (const uint32_t next : fabric_.neighbours[front.front()]) {
            if (hops[next] != kNoWay || hops[front.front()] + 1 == kNoWay) continue;
            hops[next] = static_cast<uint8_t>(hops[front.front()] + 1);
            front.push_back(next);
        }
    }
    return hops;
}

const std::vector<uint32_t>& Ways::leaves_of(const Job& job) {
    const auto [entry, is_new] = leaves_.try_emplace(&job);
    std::vector<uint32_t>& leaves = entry->second;
    if (!is_new) return leaves;
    for (const Rank& rank : job.ranks) {
        for (const size_t port : rank.run.ports) {
            for (const Cabling& cabling : rank.host->ports[port].cablings) {
                if (cabling.far_switch) leaves.push_back(*cabling.far_switch);
            }
        }
    }
    std::ranges::sort(leaves);
    leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
    return leaves;
}

bool Ways::could_cross(const Job& job, uint32_t one_switch, uint32_t another) {
    const std::vector<uint8_t>& near = hops_from(one_switch);
    const std::vector<uint8_t>& far = hops_from(another);
    const std::vector<uint32_t>& leaves = leaves_of(job);
    return std::ranges::any_of(leaves, [&](uint32_t source) {
        return near[source] < far[source] && std::ranges::any_of(leaves, [&](uint32_t destination) {
                   return far[destination] < near[destination] &&
                          hops_from(source)[destination] == near[source] + 1 + far[destination];
               });
    });
}

bool Ways::could_pass(const Job& job, uint32_t the_switch) {
    return std::ranges::binary_search(leaves_of(job), the_switch) ||
           std::ranges::any_of(fabric_.neighbours[the_switch],
                               [&](uint32_t next) { return could_cross(job, the_switch, next); });
}

}  // namespace rdmastat::history
