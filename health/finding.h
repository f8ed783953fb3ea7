#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "health/check_id.h"
#include "health/place.h"

namespace rdmastat {

// From the least to the most urgent. Not knowing is worse than a warning, since anything may hide behind it.
// A note leaves the verdict alone.
enum class Severity : uint8_t { kOk, kNote, kWarning, kUnknown, kCritical };

std::string_view name_of(Severity severity);

// The one of `choices` that `word` abbreviates.
std::optional<Severity> severity_named(std::string_view word, std::initializer_list<Severity> choices);

// As for monitoring plugins.
int exit_status_of(Severity severity);

using Quantity = std::variant<uint64_t, double>;

double real_of(const Quantity& quantity);

// What several findings follow from.
struct Cause {
    std::string text;
    std::string advice;
    std::vector<Place> places = {};  // That are gone, down or slow, if those alone explain it.
};

// What the operator's list of known faults says of a finding, which is then a note.
struct Known {
    Severity severity;  // That it would have.
    std::string until;
    std::string remark;

    // "known until 2027-01-07: RMA-1234".
    std::string text() const;
};

// What a finding shows, where that tells which fault it may follow from.
enum class Reason : uint8_t {
    kOther,
    kLinkLost,      // A link or node that should be there is not, or leads elsewhere.
    kTooFew,        // Fewer were found than are expected.
    kSilentAtLid,   // Any fault on the way there explains that.
    kNoMaster,      // No subnet manager is master.
    kUnconfigured,  // A port has no LID, or its link is up and not active.
    kLinkBounced,   // No more than a reboot at either end makes a link count.
    kCountersReset,
    kSlowLink,  // Its value is the link's Gb/s.
};

// An optical link has a module with its own serial at each end, and a copper one the same at both.
struct CableSerials {
    std::optional<std::string> here;
    std::optional<std::string> there;

    std::optional<std::string> either() const { return here ? here : there; }

    // "; cable serial X", to follow a message.
    std::string text() const;
};

struct Finding {
    Severity severity;
    CheckId check;
    Place place;
    std::string message;
    std::string advice = {};
    std::optional<std::string> counter = std::nullopt;
    std::optional<Quantity> value = std::nullopt;
    std::optional<Quantity> limit = std::nullopt;
    std::shared_ptr<const Cause> cause = nullptr;
    CableSerials serials = {};
    Reason reason = Reason::kOther;
    bool is_summary = false;             // It stands for several, and its message is the whole sentence.
    bool has_severity_of_limit = false;  // The operator chose it for this counter, so nothing changes it.
    bool is_instruction = false;         // Its message says what to do, and not what is wrong.
    std::optional<double> seconds = std::nullopt;  // In which the counter rose by the value.
    std::shared_ptr<const Known> known = nullptr;

    // The command that takes its link out of service, where that cuts nothing off.
    std::optional<std::string> take_out = std::nullopt;

    // The other places that its message names, for a map: those that have the same fault, and the rest.
    std::vector<Place> also_at = {};
    std::vector<Place> mentions = {};

    std::string whole_advice() const;  // With the command that takes it out.
    std::string where() const { return is_summary ? "" : place.text(); }
    std::string what() const { return is_summary ? message : message + serials.text(); }
    std::string sentence() const;
};

inline constexpr std::string_view kTakeOutAdvice = "To take it out of service:";

using Findings = std::vector<Finding>;

// Notes do not count.
Severity worst_of(const Findings& findings);

// A fault of the port by which we ask comes before all that was seen through it.
bool is_more_urgent(const Finding& a, const Finding& b);
void sort_worst_first(Findings& findings);

}  // namespace rdmastat
