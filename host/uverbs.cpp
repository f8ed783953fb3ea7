#include "host/uverbs.h"

#include <algorithm>

namespace rdmastat::host {

std::optional<bool> has_uverbs(const Link& link, const Folder& function, const std::string& sysfs,
                               bool is_copy) {
    // A device that is on no bus may be for the kernel alone.
    if (!is_copy && !link.port_class.pci_address) return std::nullopt;
    const auto is_in = [&](const Folder& folder) {
        return std::ranges::any_of(folder.names(), [&](const std::string& name) {
            return folder.text(name + "/ibdev") == link.device;
        });
    };
    const Folder all(sysfs + "/class/infiniband_verbs");
    if (!all) return is_copy ? std::nullopt : std::optional(false);
    return is_in(Folder(function, "infiniband_verbs")) || is_in(all);
}

}  // namespace rdmastat::host
