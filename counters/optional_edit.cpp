#include "counters/optional_edit.h"

#include "base/error.h"
#include "base/text.h"

namespace rdmastat {
namespace {

constexpr std::string_view kAll = "all";

}  // namespace

OptionalCounterEdit OptionalCounterEdit::parse(std::string_view text) {
    OptionalCounterEdit edit;
    bool edits = false;
    bool replaces = false;
    for (const std::string_view item : split(text, ',')) {
        const bool has_sign = item.starts_with('+') || item.starts_with('-');
        const std::string_view name = item.substr(has_sign ? 1 : 0);
        if (name.empty())
            throw Error(quote(text) + " holds an empty name; 'unset' disables all optional counters");
        edits |= has_sign;
        replaces |= !has_sign && !equal_ignoring_case(name, kAll);
        edit.steps_.push_back({std::string(name), !item.starts_with('-')});
    }
    if (edits && replaces) {
        throw Error(quote(text) +
                    " mixes a new list (NAME) with edits (+NAME, -NAME); give every name a sign, or none");
    }
    if (replaces) edit.steps_.insert(edit.steps_.begin(), {std::string(kAll), false});
    return edit;
}

OptionalCounters OptionalCounterEdit::applied_to(OptionalCounters counters) const {
    for (const Step& step : steps_) {
        const bool is_all = equal_ignoring_case(step.name, kAll);
        bool known = is_all && !(step.enable && counters.empty());
        for (OptionalCounter& counter : counters) {
            if (!is_all && !equal_ignoring_case(step.name, counter.name)) continue;
            counter.enabled = step.enable;
            known = true;
        }
        if (known) continue;
        if (counters.empty())
            throw Error(cat("cannot change ", quote(step.name), ": this port has no optional counters"));
        throw Error(cat("unknown optional counter ", quote(step.name), "; this port supports ",
                        join(names_of(counters), ", ")));
    }
    return counters;
}

std::vector<std::string> names_of(const OptionalCounters& counters) {
    std::vector<std::string> names;
    for (const OptionalCounter& counter : counters) names.push_back(counter.name);
    return names;
}

OptionalCounters only_enabled(OptionalCounters counters) {
    std::erase_if(counters, [](const OptionalCounter& counter) { return !counter.enabled; });
    return counters;
}

}  // namespace rdmastat
