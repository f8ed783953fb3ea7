#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What a subnet management agent says about its node.
namespace rdmastat::mad {

struct Attribute;
struct Reply;

using Guid = uint64_t;

std::string guid_text(Guid guid);

// No node has the GUID 0, so that is one which a file or a port did not give.
std::optional<std::string> known_guid_text(Guid guid);

inline constexpr uint32_t kMellanox = 0x2c9;

inline constexpr uint16_t kHighestUnicastLid = 0xbfff;
inline constexpr uint8_t kHighestPort = 254;
inline constexpr uint8_t kHighestLmc = 7;

enum class NodeType : uint8_t { kHost = 1, kSwitch, kRouter };
enum class PortState : uint8_t { kDown = 1, kInit, kArmed, kActive };

std::string_view name_of(NodeType type);
std::string_view name_of(PortState state);

struct NodeInfo {
    NodeType type = NodeType::kHost;
    uint8_t ports = 0;
    uint8_t entry_port = 0;  // Where the query came in.
    uint16_t partition_capacity = 0;
    uint16_t device = 0;
    uint32_t vendor = 0;
    Guid guid = 0;
    Guid port_guid = 0;
    Guid system_guid = 0;
    uint32_t revision = 0;
};

// From the slowest to the fastest.
enum class Speed : uint8_t { kSdr, kDdr, kQdr, kFdr10, kFdr, kEdr, kHdr, kNdr, kXdr };

std::string_view name_of(Speed speed);

// Widths are numbers of lanes. Each part is absent if its code is not known.
struct LinkMode {
    std::optional<uint8_t> lanes;
    std::optional<Speed> speed;

    // Nominal, as the kernel gives it for local ports.
    std::optional<double> gbps() const;

    // What the line code leaves of that, which is less up to FDR.
    std::optional<double> data_gbps() const;

    // "4xHDR".
    std::string text() const;
    static LinkMode parse(std::string_view text);

    bool operator==(const LinkMode&) const = default;
};

inline constexpr uint8_t kPhysicalLinkUp = 5;

struct PortInfo {
    PortState state = PortState::kDown;
    uint8_t physical_state = 0;
    LinkMode active;
    uint16_t enabled_lanes = 0;   // A bit for each number of lanes.
    uint16_t enabled_speeds = 0;  // A bit for each Speed.
    uint16_t supported_lanes = 0;
    uint16_t supported_speeds = 0;
    uint8_t mtu_code = 0;
    uint8_t virtual_lanes_code = 0;
    bool enforces_partitions = false;

    // A switch has these on port 0 only.
    uint16_t lid = 0;
    uint8_t lmc = 0;
    uint8_t guid_capacity = 0;  // Its own GUID and the aliases.
    uint16_t manager_lid = 0;
    bool has_manager = false;
    bool has_extended_speeds = false;
    bool has_extended_info = false;
    bool has_second_extended_speeds = false;

    // As the port gave them, for files that have a column for each. The masks are 0 if they are not known.
    uint16_t second_capabilities = 0;
    uint32_t capabilities = 0;
    std::optional<bool> enforces_inbound = std::nullopt;
    std::optional<bool> enforces_outbound = std::nullopt;

    // These set the flags above too.
    void set_capabilities(uint32_t mask, uint16_t second_mask);
    void set_enforcement(std::optional<bool> inbound, std::optional<bool> outbound);

    bool is_linked() const { return state != PortState::kDown; }
    bool is_training() const;

    // A switch's own port 0 may be down in name only.
    bool has_no_signal() const;

    // "Polling". Absent for a code that is not known, as in a file.
    std::optional<std::string_view> physical_state_name() const;
    std::optional<uint32_t> mtu() const;
    std::optional<uint32_t> virtual_lanes() const;
};

// Between PortInfo's mask of widths and a bit for each number of lanes.
uint16_t lane_set(uint64_t widths);
uint8_t width_mask(unsigned lanes);

// The best that both ends have enabled.
LinkMode best_common_mode(const PortInfo& a, const PortInfo& b);

struct SwitchInfo {
    uint16_t highest_lid = 0;  // In the forwarding table.
    uint16_t partition_capacity = 0;
    bool has_enhanced_port_zero = false;
    uint16_t multicast_capacity = 0;
    uint16_t highest_multicast_lid = 0;  // 0 if the switch does not keep it.
};

enum class ManagerState : uint8_t { kInactive, kDiscovering, kStandby, kMaster };

std::string_view name_of(ManagerState state);

struct ManagerInfo {
    Guid guid = 0;
    ManagerState state = ManagerState::kInactive;
    uint8_t priority = 0;
    uint32_t activity = 0;
};

// Each is absent unless the query was answered with values that can be true.
std::optional<NodeInfo> node_info_in(const Reply& reply);
std::optional<PortInfo> port_info_in(const Reply& reply, const PortInfo* switch_port_zero = nullptr);
std::optional<SwitchInfo> switch_info_in(const Reply& reply);
std::optional<ManagerInfo> manager_info_in(const Reply& reply);

// PortInfo calls FDR10 QDR, and only this attribute of Mellanox tells them apart.
void add_fdr10(PortInfo& port, const Reply& mlnx_ext_port_info);

// "RS(544,514)". Absent if the port does not say.
std::optional<std::string> fec_in(const Reply& port_info_extended);

std::string description_in(const Reply& reply);

// "NodeInfo gets no answer", for a reply that gave nothing usable.
std::string failure_of(const Attribute& attribute, const Reply& reply);

}  // namespace rdmastat::mad
