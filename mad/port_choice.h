#pragma once

#include <vector>

#include "mad/subnet.h"
#include "mad/transport.h"

namespace rdmastat::mad {

// A port as libibumad lists it.
struct Candidate {
    Link link;
    bool is_infiniband = true;
    PortState state = PortState::kActive;
    bool has_smi = true;  // Not a virtual function, nor the data port of a multi-plane adapter.
    Guid guid = 0;
    std::vector<uint16_t> partition_keys = {};
};

// A multi-plane adapter sends SMPs through a second device, which has the same port GUID. For any other, the
// two are one.
struct PortChoice {
    Candidate general;
    Candidate subnet;
    LocalPort local;
    int key_index = 0;
};

// The first active InfiniBand port, or else the first whose link is up. Throws if there is none.
PortChoice choose_port(const std::vector<Candidate>& ports, const LinkPatterns& via);

}  // namespace rdmastat::mad
