#include "model/port_class.h"

#include <algorithm>
#include <array>

namespace rdmastat {
namespace {

constexpr std::array<std::string_view, 7> kPortRoleNames{"physical", "vf",     "representor", "plane",
                                                         "bond",     "bridge", "auxiliary"};

}  // namespace

std::string_view name_of(PortRole role) { return kPortRoleNames.at(static_cast<size_t>(role)); }

std::string PortClass::pci_slot() const {
    return pci_address ? pci_address->substr(0, pci_address->rfind('.')) : "";
}

std::string PortClass::pci_function() const {
    return pci_address ? pci_address->substr(pci_address->rfind('.') + 1) : "";
}

}  // namespace rdmastat
