#pragma once

#include "health/finding.h"

namespace rdmastat {

// For a fabric, where one fault has many findings: one in place of those with the same cause, and one in
// place of many that are alike. The worst first.
Findings digest_of(const Findings& findings);

}  // namespace rdmastat
