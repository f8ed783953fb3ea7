#pragma once

#include <cstdint>
#include <string>

#include "base/text.h"

namespace rdmastat {

// The bit of a P_Key that a limited member of the partition lacks.
inline constexpr uint16_t kFullMember = 0x8000;

// "0x8003".
inline std::string pkey_text(uint16_t pkey) { return "0x" + hex(pkey, 4); }

// The same without that bit.
inline std::string partition_text(uint16_t pkey) { return pkey_text(pkey % kFullMember); }

}  // namespace rdmastat
