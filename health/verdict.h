#pragma once

#include <optional>
#include <string>

#include "health/finding.h"

namespace rdmastat {

// The outcome of a check, in the order in which it is told.
class Verdict {
public:
    Verdict(Findings findings, std::string what_was_judged);

    void add(Findings more);

    // The function may change the findings, and add to them.
    template <class Change>
    void revise(Change change) {
        change(findings_);
        sort_worst_first(findings_);
    }

    // The host that all of it is about.
    void set_host(const std::string& host);

    Severity status() const { return worst_of(findings_); }
    const Findings& findings() const { return findings_; }  // The worst first, and the notes last.
    const std::optional<std::string>& host() const { return host_; }

    std::string scope;          // What was looked at: "2 of 4 ports active".
    bool is_of_fabric = false;  // There one fault has many findings, so people get a digest.

private:
    Findings findings_;
    std::optional<std::string> host_;
};

}  // namespace rdmastat
