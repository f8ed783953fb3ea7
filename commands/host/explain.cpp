#include "base/text.h"
#include "commands/context.h"
#include "commands/families.h"
#include "commands/parameters.h"
#include "counters/counter_globs.h"
#include "output/host/explanation.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<std::string> kCounter{
    {.value = "COUNTER",
     .offer = kOfferCounters,
     .summary = "A name as sysfs, perfquery or ibdiagnet spells it, or a glob. Without one, all are listed."},
    cli::parse_text};

CompletionStatus parse_completion_status(std::string_view text) {
    if (const std::optional<CompletionStatus> status = completion_status_named(text)) return *status;
    throw Error(cat("there is no completion status ", quote(text), "; they go from 0 to ",
                    kCompletionStatuses - 1, ", and a vendor error is none of them"));
}

constexpr Parameter<CompletionStatus> kStatus{
    {.keyword = "status",
     .value = "N",
     .synonym = "error",
     .value_is_optional = true,
     .summary = "A completion status in a job's log, such as 12 or IBV_WC_RETRY_EXC_ERR."},
    parse_completion_status};

void explain_statuses(Context& context, const std::optional<CompletionStatus>& wanted) {
    std::vector<CompletionStatus> statuses;
    for (uint8_t number = 0; number < kCompletionStatuses; ++number) {
        if (!wanted || wanted->number == number) statuses.push_back(completion_status(number));
    }
    if (context.format().json) return context.print_json(statuses, output::status_json);
    context.out.write(join(statuses, "\n", output::status_text));
}

void explain(Context& context, const Arguments& arguments) {
    if (arguments.has(kStatus) && arguments.has(kCounter))
        throw Error("explain takes a counter or a status, not both");
    if (arguments.has(kStatus)) return explain_statuses(context, arguments.get(kStatus));
    const std::string typed = arguments.get(kCounter).value_or("*");
    const std::vector<CatalogueMatch> matches = CounterGlob(typed).rows();
    if (matches.empty() && (completion_status_named(typed) || to_real(typed)))
        return explain_statuses(context, parse_completion_status(typed));
    if (matches.empty()) throw Error(unknown_counter_message(typed));
    if (context.format().json) return context.print_json(matches, output::explanation_json);
    context.out.write(arguments.has(kCounter) ? join(matches, "\n", output::explanation_text)
                                              : output::catalogue_text(matches));
}

// The catalogue is the same for every port. The selection is accepted so that one set of words fits all
// views.
constexpr Slot kExplainSlots[] = {{&kCounter},
                                  {&kStatus},
                                  {&kLink, Use::kRepeatable, "Has no effect here."},
                                  {&kExclude, Use::kRepeatable, "Has no effect here."}};

constexpr Command kExplainCommands[] = {
    {{"explain", kExplainSlots, &kTraffic, "Say what a counter or a completion status means, and what to do.",
      "explain PortXmitDiscards", kSamplesHost},
     explain},
};

}  // namespace

std::span<const Command> explain_commands() { return kExplainCommands; }

}  // namespace rdmastat::commands
