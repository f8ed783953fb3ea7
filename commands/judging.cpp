#include "commands/judging.h"

#include "base/text.h"
#include "files/threshold_file.h"
#include "health/digest.h"
#include "output/findings.h"

namespace rdmastat::commands {

Nanoseconds parse_pause(std::string_view text) {
    return cli::to_seconds(text) == 0.0 ? Nanoseconds{} : cli::parse_interval(text);
}

bool has_limits(const Arguments& arguments) {
    return arguments.has(kThreshold) || arguments.has(kThresholds) || arguments.has(kThresholdFile) ||
           arguments.has(kIncrease);
}

CounterRules counter_rules_of(Context& context, const Arguments& arguments) {
    if (arguments.has(kIncrease) && arguments.get(kPause) == Nanoseconds{})
        throw Error("increase needs two samples, and interval 0 takes one");

    return files::load_counter_rules(arguments, [&](const std::string& message) { context.notify(message); });
}

void warn_of_idle_ignores(Context& context, const CounterRules& rules, const std::vector<CounterKey>& seen) {
    for (const std::string& message : rules.idle_ignores(seen)) context.notify("warning: ignore: " + message);
}

void deliver(Context& context, const Verdict& verdict) {
    const output::Format& format = context.format();
    context.set_status(exit_status_of(verdict.status()));
    if (format.json) return context.out.write(output::findings_json(verdict, format.pretty));
    const Findings entries = format.details         ? verdict.findings()
                             : verdict.is_of_fabric ? digest_of(verdict.findings())
                                                    : one_for_each_cause(verdict.findings());
    context.out.write(format.oneline ? output::findings_line(verdict, entries)
                                     : output::findings_text(verdict, entries, context.out.takes_colour()));
}

}  // namespace rdmastat::commands
