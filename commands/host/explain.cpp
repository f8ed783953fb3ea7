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

void explain(Context& context, const Arguments& arguments) {
    const std::string typed = arguments.get(kCounter).value_or("*");
    const std::vector<CatalogueMatch> matches = CounterGlob(typed).rows();
    if (matches.empty()) throw Error(unknown_counter_message(typed));
    if (context.format().json) return context.print_json(matches, output::explanation_json);
    context.out.write(arguments.has(kCounter) ? join(matches, "\n", output::explanation_text)
                                              : output::catalogue_text(matches));
}

// The catalogue is the same for every port. The selection is accepted so that one set of words fits all
// views.
constexpr Slot kExplainSlots[] = {{&kCounter},
                                  {&kLink, Use::kRepeatable, "Has no effect here."},
                                  {&kExclude, Use::kRepeatable, "Has no effect here."}};

constexpr Command kExplainCommands[] = {
    {{"explain", kExplainSlots, &kTraffic, "Say what a counter means and what to do when it rises.",
      "explain PortXmitDiscards", kSamplesHost},
     explain},
};

}  // namespace

std::span<const Command> explain_commands() { return kExplainCommands; }

}  // namespace rdmastat::commands
