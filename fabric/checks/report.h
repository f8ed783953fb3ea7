#pragma once

#include <string_view>

#include "fabric/topology.h"

namespace rdmastat::fabric {

// For silence at a LID.
inline constexpr std::string_view kCheckTheWay =
    "Check again. If it stays, follow the way to its LID with 'rdmastat fabric trace'.";

// Where one check puts its findings. Those of a check that was not chosen are dropped, except for
// faults of the local port.
class Report {
public:
    Report(CheckId check, const CheckSet& chosen, Findings& findings)
        : check_(check),
          is_chosen_(chosen.contains(check) || check == CheckId::kLocalPort),
          chosen_(chosen),
          findings_(findings) {}

    // For a function that serves several checks.
    Report of(CheckId check) const { return {check, chosen_, findings_}; }

    bool is_chosen() const { return is_chosen_; }

    void add(Severity severity, Place place, std::string message, std::string_view advice,
             Reason reason = Reason::kOther) {
        add({.severity = severity,
             .check = check_,
             .place = std::move(place),
             .message = std::move(message),
             .advice = std::string(advice),
             .reason = reason});
    }
    void add(Finding finding);

    // What else the finding that was added last names: a place with the same fault, or any other.
    void also_at(Place place);
    void mention(Place place);

    // Under its own name, which is that of no check to choose.
    void add_note(Finding note) { findings_.push_back(std::move(note)); }

    // Of a link that runs at another width or speed than it should.
    void add_slow(const Topology& topology, End end, std::string message, std::string_view advice);

    // Whatever was chosen, since a sweep that has not seen everything must not pass.
    void add_discovery_gaps(const Topology& topology);
    void add_gaps(const Topology& topology, const Gaps& gaps, std::string_view consequence = "");

private:
    Finding& add_gap(const Topology& topology, const Gap& gap, std::string_view consequence);

    CheckId check_;
    bool is_chosen_;
    const CheckSet& chosen_;
    Findings& findings_;
};

}  // namespace rdmastat::fabric
