#include <algorithm>

#include "base/text.h"
#include "commands/fabric/session.h"
#include "commands/families.h"
#include "files/fabric/fabric_file.h"
#include "output/fabric/differences.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<std::string> kOlderFabric{
    {.value = "OLD", .offer = cli::kOfferFiles, .summary = "Any file that 'from' takes."},
    cli::parse_file_name};
constexpr Parameter<std::string> kNewerFabric{
    {.value = "NEW", .offer = cli::kOfferFiles, .summary = "Another, or none for a recording's period."},
    cli::parse_file_name};

std::pair<fabric::SavedFabric, fabric::SavedFabric> ends_of_period(fabric::SavedFabric end) {
    fabric::SavedFabric start(end.name, std::move(*end.earlier));
    start.tables = std::move(end.earlier_tables);
    end.earlier.reset();
    return {std::move(start), std::move(end)};
}

void diff_fabrics(Context& context, const Arguments& arguments) {
    const std::string older = *arguments.get(kOlderFabric);
    const std::optional<std::string> newer = arguments.get(kNewerFabric);
    if (newer.has_value() == has_period(arguments))
        throw Error(newer ? "a period is of one recording; remove " + quote(*newer)
                          : "'fabric diff' needs NEW, or for a recording 'from TIME'");
    if (older == "-" && newer == "-") throw Error("only one of the files can come from standard input");
    const fabric::NameMap names = name_map_of(context);
    const auto [before, after] =
        newer ? std::pair{files::load_fabric(older, names), files::load_fabric(*newer, names)}
              : ends_of_period(
                    FabricReplay(context, arguments, recording_at(older), names, true).whole_period());
    const fabric::FileDiff differences = differences_between(before, after, context.format().details);
    if (context.format().json) {
        context.print_json(differences.rows, output::diff_row_json);
    } else {
        context.out.write(output::diff_rows_text(differences.rows));
    }
    if (!differences.not_compared.empty())
        context.notify(
            "not compared, since not in both files: " +
            join(differences.not_compared, ", ", [](fabric::Aspect aspect) { return name_of(aspect); }));
    // What seems to have come or gone may only have been out of sight.
    for (const fabric::SavedFabric* dump : {&before, &after}) {
        for (const fabric::Gap& gap : dump->sweep.gaps())
            context.report(cat(dump->name, " is not whole: ", dump->topology().text_of(gap)));
    }
}

constexpr Slot kFabricDiffSlots[] = {{&kOlderFabric, Use::kRequired}, {&kNewerFabric}, kStartSlot, kEndSlot};

constexpr Command kFabricDiffCommands[] = {
    {{"fabric diff", kFabricDiffSlots, &kFabric, "Say what changed between two files; -d adds traffic.",
      "fabric diff monday.json friday.json", kEntersFabric, "rdmastat-fabric-files(8)"},
     diff_fabrics},
};

}  // namespace

std::span<const Command> fabric_diff_commands() { return kFabricDiffCommands; }

}  // namespace rdmastat::commands
