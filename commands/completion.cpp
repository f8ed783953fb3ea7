#include "commands/completion.h"

#include "cli/completion.h"
#include "commands/families.h"
#include "commands/parameters.h"
#include "counters/catalogue/catalogue.h"

namespace rdmastat::commands {
namespace {

using Words = std::vector<std::string>;

Words link_names(host::Machine& machine) {
    Words names;
    for (const Link& link : machine.rdma().links()) names.push_back(link.name());
    return names;
}

Words optional_counter_names(host::Machine& machine, const Arguments& arguments) {
    const auto read = [](netlink::Client& rdma, const Link& link) { return rdma.optional_counters(link); };
    Words names{"all"};
    for (const auto& outcome :
         machine.read_each(machine.select(selection_of(arguments)), {.workers = 1}, read)) {
        for (const OptionalCounter& counter : outcome.value.value_or(OptionalCounters{}))
            names.push_back(counter.name);
    }
    return names;
}

Words counter_names() {
    Words names;
    for (const CatalogueSection& section : catalogue()) {
        for (const CatalogueRow& row : section.rows)
            names.emplace_back(row.name.substr(0, row.name.find('#')));
    }
    return names;
}

}  // namespace

Words complete(std::span<const std::string> words, host::Machine& machine) {
    return cli::complete(grammar(), words, [&](const cli::Offer& offer, const Arguments& arguments) {
        if (offer == kOfferLinks) return link_names(machine);
        if (offer == kOfferOptionalCounters) return optional_counter_names(machine, arguments);
        return offer == kOfferCounters ? counter_names() : Words{};
    });
}

}  // namespace rdmastat::commands
