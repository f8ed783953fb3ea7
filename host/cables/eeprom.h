#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "model/signal.h"

// The memory of a QSFP or OSFP module, in the layouts SFF-8636 and CMIS.
namespace rdmastat::host {

// Throws Error if it cannot.
using EepromReader = std::function<std::vector<uint8_t>(uint8_t page, uint8_t offset, uint8_t length)>;

// Sets the signal's module, and adds to `unread` what the module did not give. Throws if it does not even
// tell what it is. The bytes with latched flags are never read, since that would clear them for everyone.
void read_module(const EepromReader& read, bool is_link_up, LinkSignal& signal);

}  // namespace rdmastat::host
