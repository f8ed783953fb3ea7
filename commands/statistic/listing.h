#pragma once

#include <vector>

#include "commands/context.h"
#include "output/statistic/printer.h"

namespace rdmastat::commands {

// The skeleton of every listing: read(client, link) for all links, then print(printer, link, value) in their
// order. A port that fails is reported and hides no other.
template <class Read, class Print>
void list_links(Context& context, const std::vector<Link>& links, const host::ReadBounds& jobs, Read read,
                Print print) {
    output::StatisticPrinter printer(context.out, context.format());
    context.machine.read_each(links, jobs, read, [&](auto outcome) {
        if (outcome.value) {
            print(printer, outcome.link, *outcome.value);
        } else {
            context.report(outcome.link, outcome.failure);
        }
    });
    printer.finish();
}

}  // namespace rdmastat::commands
