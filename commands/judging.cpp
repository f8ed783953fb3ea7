#include "commands/judging.h"

#include "base/text.h"
#include "files/threshold_file.h"
#include "output/digest.h"
#include "output/findings.h"

namespace rdmastat::commands {
namespace {

// The last limit on a counter holds, so the command line overrides the files.
Limits thresholds_of(Context& context, const Arguments& arguments) {
    Limits limits = arguments.has(kThresholdFile) ? parse_thresholds("all=0") : Limits{};
    const auto add = [&](Limits more) { std::ranges::move(more, std::back_inserter(limits)); };
    for (const std::string& path : arguments.all(kThresholdFile)) add(files::load_thresholds(path).limits);
    for (const std::string& path : arguments.all(kThresholds)) {
        files::ThresholdFile file = files::load_thresholds(path);
        if (file.is_blank) throw Error(path + " holds no thresholds; write a Name=value on each line");
        if (file.limits.empty())
            context.notify(
                path +
                " holds only comments, so it limits nothing; threshold-file holds to 0 what a file omits");
        add(std::move(file.limits));
    }
    add(arguments.joined(kThreshold));
    return limits;
}

}  // namespace

Nanoseconds parse_pause(std::string_view text) {
    return cli::to_seconds(text) == 0.0 ? Nanoseconds{} : cli::parse_interval(text);
}

bool has_limits(const Arguments& arguments) {
    return arguments.has(kThreshold) || arguments.has(kThresholds) || arguments.has(kThresholdFile) ||
           arguments.has(kIncrease);
}

CounterRules counter_rules_of(Context& context, const Arguments& arguments) {
    if (arguments.has(kPause) && arguments.has(kSince)) throw Error("choose one of interval and since");
    if (arguments.has(kIncrease) && arguments.get(kPause) == Nanoseconds{})
        throw Error("increase needs two samples, and interval 0 takes one");

    return {thresholds_of(context, arguments), arguments.joined(kIncrease), arguments.joined(kIgnore)};
}

void warn_of_idle_ignores(Context& context, const CounterRules& rules, const std::vector<CounterKey>& seen) {
    for (const std::string& message : rules.idle_ignores(seen)) context.notify("warning: ignore: " + message);
}

void deliver(Context& context, Verdict verdict) {
    const output::Format& format = context.format();
    context.set_status(exit_status_of(worst_of(verdict.findings)));
    if (format.json)
        return context.out.write(output::findings_json(std::move(verdict.findings), format.pretty));
    const bool by_cause = verdict.is_of_fabric && !format.details;
    if (format.oneline)
        return context.out.write(output::findings_line(
            by_cause ? output::digest_of(verdict.findings) : std::move(verdict.findings), verdict.scope));
    context.out.write(
        output::findings_text(std::move(verdict.findings), verdict.scope, context.out.takes_colour(),
                              by_cause ? output::Detail::kByCause : output::Detail::kEachFinding));
}

}  // namespace rdmastat::commands
