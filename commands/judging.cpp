#include "commands/judging.h"

#include "base/text.h"
#include "files/threshold_file.h"
#include "output/findings.h"

namespace rdmastat::commands {

Nanoseconds parse_pause(std::string_view text) {
    return cli::to_seconds(text) == 0.0 ? Nanoseconds{} : cli::parse_interval(text);
}

CounterRules counter_rules_of(const Arguments& arguments) {
    if (arguments.has(kPause) && arguments.has(kSince)) throw Error("choose one of interval and since");
    if (arguments.has(kIncrease) && arguments.get(kPause) == Nanoseconds{})
        throw Error("increase needs two samples, and interval 0 takes one");

    CounterRules rules{{}, arguments.joined(kIncrease), arguments.joined(kIgnore)};
    // The last limit on a counter holds, so the command line overrides the files.
    for (const std::string& path : arguments.all(kThresholdFile))
        std::ranges::move(files::load_thresholds(path), std::back_inserter(rules.thresholds));
    std::ranges::move(arguments.joined(kThreshold), std::back_inserter(rules.thresholds));
    return rules;
}

void deliver(Context& context, Verdict verdict) {
    const output::Format& format = context.format();
    context.set_status(exit_status_of(worst_of(verdict.findings)));
    if (format.json)
        return context.out.write(output::findings_json(std::move(verdict.findings), format.pretty));
    if (format.oneline)
        return context.out.write(output::findings_line(std::move(verdict.findings), verdict.scope));
    context.out.write(
        output::findings_text(std::move(verdict.findings), verdict.scope, context.out.takes_colour()));
}

}  // namespace rdmastat::commands
