#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/jobs/bindings.h"
#include "host/jobs/process_table.h"

namespace rdmastat::host {

// One of the two. The id of a thread, unless it is the main one, stands for the QPs that it made.
struct QpOwner {
    std::optional<uint32_t> pid;
    std::optional<std::string> job;
};

struct PortBinding {
    Link link;
    size_t changed = 0;  // QPs.
    size_t unchanged = 0;
    std::vector<uint32_t> sets = {};  // Of those that changed.
    std::string failure = {};
};

// Binds and unbinds all QPs of a process or a job, on whichever of these ports they are.
class OwnerBindings {
public:
    OwnerBindings(netlink::Client& rdma, std::vector<Link> links, QpOwner owner, ProcessTable processes);

    // To a new set on each port, or one for each QP. Those that are bound stay as they are. It binds all or
    // nothing, and what can be known to fail is refused before the first change.
    std::vector<PortBinding> bind(bool each);

    // It goes on after a port that fails.
    std::vector<PortBinding> unbind();

    // For an owner that is a pid, and one link. Throws if it has none there.
    std::vector<uint32_t> qps_on_port();

private:
    struct Port {
        Bindings bindings;
        std::vector<uint32_t> qps;
        std::vector<std::vector<uint32_t>> new_sets = {};
        size_t bound_already = 0;
    };

    void find_qps(const std::vector<Link>& device);
    void plan(Port& port, bool each) const;
    void require_enough_sets(const std::vector<Link>& device);
    std::string words() const;
    std::string unless_ownerless() const;

    netlink::Client& rdma_;
    std::vector<Link> links_;
    QpOwner owner_;
    ProcessTable processes_;
    std::vector<Port> ports_;  // Those that have such QPs.
    size_t ownerless_ = 0;
};

}  // namespace rdmastat::host
