#pragma once

#include "health/finding.h"

namespace rdmastat::output {

// For a fabric, where one fault has many findings: one in place of those with the same cause, and one in
// place of many that are alike.
Findings digest_of(const Findings& findings);

}  // namespace rdmastat::output
