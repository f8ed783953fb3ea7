#include "host/machine.h"

namespace rdmastat::host {

Machine::Machine(netlink::Connector connector, Clock& clock, std::string sysfs, std::string procfs)
    : connector_(std::move(connector)), clock_(clock), sysfs_(std::move(sysfs)), procfs_(std::move(procfs)) {
    clients_.emplace_back(connector_);
}

std::vector<Link> Machine::select(const LinkSelection& selection) {
    const std::vector<Link> present = rdma().links();
    selection.require_matches(present);
    return selection.among(present);
}

}  // namespace rdmastat::host
