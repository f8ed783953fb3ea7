#pragma once

#include "health/finding.h"

namespace rdmastat {

// Gives the findings on the two ends of one link one cause. It lists what they show, with one error rate.
void give_one_cause(std::vector<Finding*> of_link);

// One finding in place of those with the same cause. The worst first.
Findings one_for_each_cause(const Findings& findings);

// For a fabric, where one fault has many findings: one in place of those with the same cause, and one in
// place of many that are alike. The worst first.
Findings digest_of(const Findings& findings);

}  // namespace rdmastat
