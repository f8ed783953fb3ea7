#pragma once

#include <optional>
#include <string>

#include "mad/pacing.h"
#include "model/link.h"

namespace rdmastat::mad {

// How the fabric is entered.
struct Access {
    Pacing pacing = {};
    bool is_timeout_chosen = false;
    uint8_t service_level = 0;
    std::optional<std::string> key_file = std::nullopt;
    std::optional<std::string> name_map = std::nullopt;
    LinkPatterns via = {};
    uint64_t m_key = 0;  // It is in no message, no command line and no file of ours.
};

// Fills in what was left open from ETC/infiniband-diags/ibdiag.conf, and reads the key.
Access with_site_defaults(Access access, const std::string& etc);

}  // namespace rdmastat::mad
