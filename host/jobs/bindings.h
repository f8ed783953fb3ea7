#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/jobs/process_table.h"
#include "model/link.h"
#include "model/number_set.h"
#include "netlink/client.h"

namespace rdmastat::host {

// Binds one port's QPs to counter sets by hand.
//
// The kernel's codes say little here: ENOMEM is a bound QP or a driver without QP counters, and EINVAL is any
// of five things. So a change to several QPs is checked before it starts, and the same checks explain a
// refusal. A change to one QP is simply tried, because listing QPs costs a firmware query for each.
class Bindings {
public:
    Bindings(netlink::Client& rdma, Link link) : rdma_(rdma), link_(std::move(link)) {}

    // A range stands for the QPs that exist in it. Both throw if they find none.
    std::vector<uint32_t> qps_numbered(const NumberSet& numbers);
    // The id of a thread, unless it is the main one, stands for the QPs that it made.
    std::vector<uint32_t> qps_of_process(uint32_t pid, ProcessTable processes);

    // Returns the set's id. Without one, it makes a new set.
    uint32_t bind(const std::vector<uint32_t>& qps, std::optional<uint32_t> set_id);
    void unbind(const std::vector<uint32_t>& qps, uint32_t set_id);
    void unbind_all(uint32_t set_id);

private:
    std::vector<QueuePair> qps_of_port();
    bool set_exists(uint32_t set_id);

    // From QP to set, as far as the kernel can list them.
    struct Holders {
        std::map<uint32_t, uint32_t> set_of_qp;
        bool complete;
    };
    Holders holders();

    void check_port_and_set(std::optional<uint32_t> set_id);
    void check_can_bind(const std::vector<uint32_t>& qps, std::optional<uint32_t> set_id);
    void check_can_unbind(const std::vector<uint32_t>& qps, uint32_t set_id);
    std::string explain_bind(const netlink::Refusal& refusal, uint32_t qp, std::optional<uint32_t> set_id);
    std::string explain_unbind(const netlink::Refusal& refusal, uint32_t qp, uint32_t set_id);

    netlink::Client& rdma_;
    Link link_;
};

}  // namespace rdmastat::host
