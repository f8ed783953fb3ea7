#pragma once

#include <memory>
#include <optional>

#include "commands/context.h"
#include "commands/parameters.h"
#include "fabric/addresses.h"
#include "fabric/sweep.h"

// What the fabric commands have in common.
namespace rdmastat::commands {

std::string parse_target(std::string_view text);
uint8_t parse_port(std::string_view text);

inline constexpr Parameter<LinkPatterns> kVia{{.keyword = "via",
                                               .value = "DEV/PORT",
                                               .offer = kOfferLinks,
                                               .summary = "The local port to enter the fabric by."},
                                              parse_link_patterns};
inline constexpr Parameter<std::string> kTarget{
    {.value = "TARGET", .summary = "A node: its LID, GUID, description or host name."}, parse_target};
inline constexpr Parameter<uint8_t> kTargetPort{{.value = "PORT", .summary = "One port of that node."},
                                                parse_port};
inline constexpr Word kAll{{.keyword = "all", .summary = "Add every group of counters."}};

// The way into the fabric for one command. It discovers the topology, and shows progress on a terminal.
class FabricSession {
public:
    FabricSession(Context& context, const Arguments& arguments);
    FabricSession(const FabricSession&) = delete;

    mad::Window& window() { return window_; }
    const fabric::Topology& topology() const { return *topology_; }

    // Those of TARGET and PORT, or of the whole fabric.
    enum class Ports { kLinked, kCounting };
    std::vector<fabric::End> ports_of(const Arguments& arguments, Ports which = Ports::kLinked) const;

    // The gaps of discovery that may have kept a port out of those.
    fabric::Gaps gaps_for(const Arguments& arguments) const;

    // As ibnetdiscover writes it.
    std::string topology_text();

    // With no groups nothing is asked.
    fabric::Sweep sweep(const std::vector<fabric::End>& ports, unsigned groups);

    // Each becomes a line on standard error, and the command exits with 1.
    void report(const fabric::Gaps& gaps);

private:
    void show_progress(size_t ended, bool is_idle);

    Context& context_;
    mad::Window window_;
    Nanoseconds next_progress_;
    bool shows_progress_ = false;
    std::shared_ptr<const fabric::Topology> topology_;
};

}  // namespace rdmastat::commands
