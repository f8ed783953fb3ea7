#pragma once

#include "health/finding.h"

namespace rdmastat {

// The findings of one link, the worst first, without the lesser of those that tell an error rate.
std::vector<const Finding*> with_one_error_rate(std::vector<const Finding*> of_link);

// Gives the findings on the two ends of one link one cause. It lists what they show, with one error rate.
void give_one_cause(const std::vector<Finding*>& of_link);

// One finding in place of those with the same cause. The worst first.
Findings one_for_each_cause(const Findings& findings);

// For a fabric, where one fault has many findings: one in place of those with the same cause, and one in
// place of many that are alike. The worst first.
Findings digest_of(const Findings& findings);

// A finding that stands for others.
struct DigestEntry {
    Finding finding;
    std::vector<const Finding*> members;
};

// The same, each with the findings that it stands for.
std::vector<DigestEntry> digest_entries_of(const Findings& findings);

}  // namespace rdmastat
