#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/link.h"
#include "model/number_set.h"
#include "netlink/client.h"

namespace rdmastat::host {

// The kernel cannot send a set of more than about 2,600 QPs, and such a set hides those after it.
inline constexpr size_t kMostQpsInSet = 2000;

// Binds one port's QPs to counter sets by hand.
//
// The kernel's codes say little here: ENOMEM is a bound QP or a driver without QP counters, and EINVAL is any
// of five things. So a change to several QPs is checked before it starts, and the same checks explain a
// refusal. A change to one QP is simply tried, because listing QPs costs a firmware query for each.
class Bindings {
public:
    Bindings(netlink::Client& rdma, Link link) : rdma_(rdma), link_(std::move(link)) {}

    // A range stands for the QPs that exist in it. Throws if there is none.
    std::vector<uint32_t> qps_numbered(const NumberSet& numbers);

    // Returns the set's id. Without one, it makes a new set. If it fails, none of them stays bound.
    uint32_t bind(const std::vector<uint32_t>& qps, std::optional<uint32_t> set_id);

    // To a new set, passing over those that have gone meanwhile. After a failure, undo() is the caller's.
    void bind_living(const std::vector<uint32_t>& qps);

    // What this object has bound, from QP to set.
    const std::map<uint32_t, uint32_t>& made() const { return made_; }

    // Takes that back. Returns words for the end of a message about what stays, or else nothing.
    std::string undo();

    void unbind(const std::vector<uint32_t>& qps, uint32_t set_id);
    void unbind_all(uint32_t set_id);

    // Whether it was bound: it may have gone meanwhile.
    bool unbind_living(uint32_t qp, uint32_t set_id);

    const Link& link() const { return link_; }

    // From QP to set, as far as the kernel can list them.
    struct Holders {
        std::map<uint32_t, uint32_t> set_of_qp;
        bool complete;
    };
    Holders holders();

    // Throws if auto mode is on, or there is no such set.
    void check_port_and_set(std::optional<uint32_t> set_id);

private:
    std::vector<QueuePair> qps_of_port();
    bool set_exists(uint32_t set_id);
    void check_can_bind(const std::vector<uint32_t>& qps, std::optional<uint32_t> set_id);
    void check_can_unbind(const std::vector<uint32_t>& qps, uint32_t set_id);
    std::string explain_bind(const netlink::Refusal& refusal, uint32_t qp, std::optional<uint32_t> set_id);
    std::string explain_unbind(const netlink::Refusal& refusal, uint32_t qp, uint32_t set_id);

    netlink::Client& rdma_;
    Link link_;
    std::map<uint32_t, uint32_t> made_;
};

}  // namespace rdmastat::host
