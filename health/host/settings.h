#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "health/check_id.h"
#include "model/port_setup.h"

// The one comparison of settings: among a host's rails, along a rail of many hosts, and over time.
// A setting goes by the name of its finding, and its value is worded to follow "has", as "RoCE MTU 1024" is.
namespace rdmastat {

// Absent if the port does not tell, or has no such setting.
std::optional<std::string> setting_of(const PortSetup& setup, CheckId setting);

std::string_view advice_on_setting(CheckId setting);

struct OddSetting {
    size_t position;  // Among those that were compared.
    CheckId setting;
    std::string own;
    std::string usual;
    size_t holders;     // Of the usual value.
    bool has_majority;  // Or else they are only the likeliest to be right.
};

// A port that has all that the usual one has, and more, is not odd.
std::vector<OddSetting> odd_settings(std::span<const PortSetup* const> setups);

struct SettingChange {
    CheckId setting;  // kChange for another address or switch port.
    std::string from;
    std::string to;
    bool cuts_off;  // Connections that the port had cannot go on.

    // "went from RoCE MTU 4096 to RoCE MTU 1024".
    std::string text() const;
};

std::vector<SettingChange> changed_settings(const PortSetup& before, const PortSetup& after);

}  // namespace rdmastat
