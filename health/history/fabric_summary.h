#pragma once

#include <map>

#include "health/history/jobs.h"

// What is kept of the fabric, and how it is joined to the hosts.
namespace rdmastat::history {

// An adapter's port, as the fabric knows it.
struct Attachment {
    uint64_t port_guid;
    FabricPort port;
    Cablings cablings = {};
    Events events = {};     // Those of its link.
    uint16_t lid = 0;       // The first that it had in the period.
    std::string host = {};  // If its name tells.
};

struct FabricSummary {
    // A link between two is a port of one of them, and only if something happened on it.
    std::vector<HostSummary> switches = {};
    std::vector<std::vector<uint32_t>> neighbours = {};  // Of each, at any time of the period.
    std::vector<Attachment> attachments = {};

    // The other links between them, as the recordings ended. A known fault of one is mended.
    struct QuietLink {
        FabricPort near;
        FabricPort far;
        std::optional<double> gbps;
    };
    std::vector<QuietLink> quiet_links = {};

    HostSummary whole{"the fabric"};  // With the times in which it was recorded.
    size_t links = 0;                 // Between switches.
};

// "0002:c903:00a1:b2c3", as sysfs has it. 0 if there is none.
uint64_t guid_in(const std::optional<std::string>& text);

// Of those ports that the fabric has.
std::map<const PortSummary*, const Attachment*> attachments_of(const FabricSummary& fabric,
                                                               std::span<const HostSummary> hosts);

// Gives the hosts' ports their cables, and what the switches counted there. The attachments are used up.
void join_hosts(FabricSummary& fabric, std::span<HostSummary> hosts);

// Where a job's traffic may have gone. Adaptive routing takes any shortest way, so the routes do not count.
class Ways {
public:
    explicit Ways(const FabricSummary& fabric) : fabric_(fabric) {}

    bool could_cross(const Job& job, uint32_t one_switch, uint32_t another);
    bool could_pass(const Job& job, uint32_t the_switch);

private:
    const std::vector<uint8_t>& hops_from(uint32_t start);
    const std::vector<uint32_t>& leaves_of(const Job& job);

    const FabricSummary& fabric_;
    std::map<uint32_t, std::vector<uint8_t>> hops_;
    std::map<const Job*, std::vector<uint32_t>> leaves_;
};

}  // namespace rdmastat::history
