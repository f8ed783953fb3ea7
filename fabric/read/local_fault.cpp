#include "fabric/read/local_fault.h"

#include "base/text.h"
#include "mad/subnet.h"

namespace rdmastat::fabric {

std::optional<LocalFault> find_local_fault(mad::Window& window) {
    using Membership = mad::LocalPort::Membership;
    const mad::LocalPort& local = window.local_port();
    const std::string port =
        local.link.device.empty() ? "the local port" : "the local port " + local.link.name();
    const mad::Reply reply = window.ask({.attribute = &mad::kPortInfo});
    const std::optional<mad::PortInfo> now = mad::port_info_in(reply);
    if (reply.result == mad::Result::kSilent || window.cutoff() == mad::Window::Cutoff::kSilence)
        return {{true, port + " stopped answering, so the fabric cannot be judged from here",
                 std::string(kKeyAdvice)}};
    if (window.was_cut_off() || (now && now->has_no_signal()))
        return {{true, port + " lost its link meanwhile, so the fabric cannot be judged from here",
                 "Check this node's own cable, or ask from another node or port."}};
    if (!local.is_active || (now && now->is_linked() && now->state != mad::PortState::kActive)) {
        return {{false,
                 cat(port, " is ",
                     now && now->state != mad::PortState::kActive ? cat("in ", name_of(now->state))
                                                                  : "not active",
                     ", so no counters can be read through it"),
                 "The subnet manager has not set it up. Read its log, or ask from another node or port."}};
    }
    if (local.membership == Membership::kFull) return std::nullopt;
    return {
        {false,
         cat(port, " is ", local.membership == Membership::kLimited ? "only a limited member" : "no member",
             " of the default partition, so agents do not answer it"),
         "Make it a full member (P_Key 0xffff) in the subnet manager's partitions, or ask from a node that "
         "is."}};
}

}  // namespace rdmastat::fabric
