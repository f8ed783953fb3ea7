#include "output/host/port.h"

#include "base/text.h"
#include "commands/families.h"
#include "commands/host/sampling.h"
#include "commands/parameters.h"

namespace rdmastat::commands {
namespace {

void port(Context& context, const Arguments& arguments) {
    using host::Scope;
    const Scope scope{.info = Scope::Info::kEverything,
                      .hw = context.format().details ? Scope::Hw::kAlways : Scope::Hw::kAsFallback,
                      .netdev = false};
    const Snapshot snapshot =
        sampler_for(context, arguments, with_setup(scope, host::SwitchPorts::kAsked)).first();
    if (context.format().json) {
        context.print_json(snapshot.ports, output::port_json);
    } else {
        context.out.write(join(snapshot.ports, "\n", output::port_text));
    }
    report_failures(context, snapshot);
}

constexpr Slot kPortSlots[] = {kBareLinksSlot, kExcludeSlot};

constexpr Command kPortCommands[] = {
    {{"port", kPortSlots, &kTraffic,
      "Show each port's state, rate, addresses and port counters. -d adds the counters of the driver, the "
      "device and PCIe.",
      "port mlx5_0", kSamplesHost},
     port},
};

}  // namespace

std::span<const Command> port_commands() { return kPortCommands; }

}  // namespace rdmastat::commands
