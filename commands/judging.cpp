#include "commands/judging.h"

#include "base/saving.h"
#include "base/text.h"
#include "files/known_file.h"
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

Grading::Grading(Context& context, const Arguments& arguments)
    : context_(context),
      severities_(arguments.joined(kSeverity)),
      has_list_(arguments.has(kKnown)),
      path_to_write_(arguments.get(kWriteKnown)) {
    for (const std::string& path : arguments.all(kKnown))
        std::ranges::move(files::load_known(path), std::back_inserter(lines_));
    if (path_to_write_ == "-") throw Error("write-known needs a file, since the verdict is printed too");
    if (path_to_write_) require_savable(*path_to_write_);
}

void Grading::apply(const known::Sites* sites, const CounterRules& rules, Findings& findings) const {
    apply_severities(severities_, findings);
    if (!needs_sites()) return;
    const auto earlier = std::ssize(findings);
    const known::Lines current =
        known::apply(lines_, *sites, rules, context_.machine.clock().calendar_time(), findings);
    Findings added(findings.begin() + earlier, findings.end());
    apply_severities(severities_, added);
    std::ranges::move(added, findings.begin() + earlier);
    if (path_to_write_) save_file(*path_to_write_, files::known_text(current));
}

void deliver(Context& context, const Verdict& verdict) {
    const output::Format& format = context.format();
    context.set_status(exit_status_of(verdict.status()));
    if (format.json) return context.out.write(output::findings_json(verdict, format.pretty));
    Findings entries = verdict.findings();
    if (!format.details) {
        std::erase_if(entries, [](const Finding& finding) { return finding.known != nullptr; });
        entries = verdict.is_of_fabric ? digest_of(entries) : one_for_each_cause(entries);
    }
    context.out.write(format.oneline ? output::findings_line(verdict, entries)
                                     : output::findings_text(verdict, entries, context.out.takes_colour()));
}

}  // namespace rdmastat::commands
