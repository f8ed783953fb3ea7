#pragma once

#include <optional>

#include "commands/fabric/live_fabric.h"
#include "commands/fabric/recorded.h"
#include "commands/parameters.h"
#include "fabric/saved_fabric.h"
#include "fabric/targets.h"

// What the fabric commands have in common.
namespace rdmastat::commands {

std::string parse_target(std::string_view text);
std::string parse_port(std::string_view text);

inline constexpr Parameter<LinkPatterns> kVia{{.keyword = "via",
                                               .value = "DEV/PORT",
                                               .offer = kOfferLinks,
                                               .summary = "The local port to enter the fabric by.",
                                               .company = {.excludes = "from"}},
                                              parse_link_patterns};
inline constexpr Parameter<std::string> kFrom{
    {.keyword = "from",
     .value = "FILE",
     .offer = cli::kOfferFiles,
     .summary = "Read a recording, snapshot, dump or ibdiagnet's folder."},
    cli::parse_file_name};
inline constexpr Parameter<std::string> kTarget{
    {.value = "TARGET", .summary = "A LID, GUID, name or serial, a host, or a list such as gpu[01-16]."},
    parse_target};
// For the commands whose words may be abbreviated, which a value that stands alone would not let them be.
inline constexpr Parameter<std::string> kPart{
    {.keyword = "target",
     .value = "TARGET",
     .summary = "Only this node, port, host or serial, or a list such as leaf[8-11]."},
    parse_target};
bool may_be_bare_target(std::string_view word);
inline constexpr Slot kPartSlot{&kPart, Use::kOptional, {}, may_be_bare_target};
inline constexpr Parameter<std::string> kTargetPort{
    {.value = "PORT", .summary = "One port of that node, by number or label."}, parse_port};
inline constexpr Word kAll{{.keyword = "all", .summary = "Add every group of counters."}};

fabric::NameMap name_map_of(const Context& context);

// The source of one command, which is the file of `from` or else the live fabric, and what is the same for
// both.
class FabricSession {
public:
    FabricSession(Context& context, const Arguments& arguments, fabric::NameMap names);
    FabricSession(Context& context, const Arguments& arguments)
        : FabricSession(context, arguments, name_map_of(context)) {}
    FabricSession(const FabricSession&) = delete;

    fabric::Source& source() { return *source_; }
    const std::optional<fabric::SavedFabric>& file() const { return file_; }

    // The file is the end of a recording's period, and its `earlier` the start.
    bool is_period() const { return is_period_; }

    // What a recording lacks of the time that was asked for.
    const std::vector<std::string>& unrecorded() const { return unrecorded_; }

    LiveFabric& live() { return live_.value(); }

    const fabric::Topology& topology() const { return source_->topology(); }
    const fabric::Topology& discover();

    // The ports of TARGET and PORT, or of the whole fabric, with no more asked than it takes to find them.
    enum class Ports { kNone, kLinked, kCounting };
    std::vector<fabric::End> find_ports(const Arguments& arguments, Ports which,
                                        fabric::Search search = fabric::Search::kQuickest);

    // It serves until the topology is learned anew, and reads the serials when it is first asked.
    fabric::SerialFinder serial_finder();

    // The gaps of discovery that may have kept a port out of what find_ports() gave.
    const fabric::Gaps& gaps_for_target() const { return target_gaps_; }

    // Its failures as below, and what of these topics was skipped as one notice.
    void report(const fabric::Survey& survey, unsigned topics = ~0U);

    // Each becomes a line on standard error, and the command exits with 1. A fault of the local port stands
    // in for those that it explains.
    void report(const fabric::Gaps& gaps);

private:
    std::vector<fabric::End> ports_of(const fabric::Target& target, std::optional<uint8_t> port, Ports which);

    Context& context_;
    std::optional<fabric::SavedFabric> file_;
    std::optional<LiveFabric> live_;
    fabric::Source* source_;
    fabric::Gaps target_gaps_;
    bool is_period_;
    std::vector<std::string> unrecorded_;
};

}  // namespace rdmastat::commands
