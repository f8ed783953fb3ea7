#pragma once

#include <vector>

#include "counters/qp_report.h"

namespace rdmastat {

// Gives each connected QP its peer among the others, or else those that fit equally well.
//
// The two ends of a connection have each other's numbers, but like hosts give out like numbers. So an address
// decides where one is known, then the job, and then PSNs that have come to rest at the same values.
// Throws if the QPs were read too far apart in time.
void pair_qps(std::vector<QpReport>& qps);

}  // namespace rdmastat
