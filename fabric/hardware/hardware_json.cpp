#include "fabric/hardware/hardware_json.h"

namespace rdmastat::fabric {

void add_hardware(Json& json, const Hardware& hardware) {
    Json fans = Json::array();
    for (const Fan& fan : hardware.fans) {
        Json item = Json::object();
        item.set("fan", fan.number).set_or_null("rpm", fan.rpm).set("slow", fan.is_slow);
        fans.add(std::move(item));
    }
    const mad::GeneralInfo& general = hardware.general;
    json.set_or_null("device_id", general.device != 0 ? std::optional(general.device) : std::nullopt)
        .set_or_null("firmware", general.firmware)
        .set_or_null("psid", general.psid)
        .set_or_null("part", hardware.label.part)
        .set_or_null("serial", hardware.label.serial)
        .set_or_null("uptime_s", general.uptime)
        .set_or_null("temperature_c", hardware.temperature.now)
        .set_or_null("highest_temperature_c", hardware.temperature.highest)
        .set_or_null("temperature_limit_c", hardware.temperature.limit)
        .set("fans", std::move(fans));
}

Hardware hardware_in(const JsonInput& input) {
    const auto real_at = [&](std::string_view key) {
        const std::optional<JsonInput> member = input.find(key);
        return member ? std::optional(member->real()) : std::nullopt;
    };
    Hardware hardware{
        {.uptime = input.whole_at<uint32_t>("uptime_s"),
         .firmware = input.text_at("firmware"),
         .psid = input.text_at("psid")},
        {input.text_at("serial"), input.text_at("part")},
        {real_at("temperature_c"), real_at("highest_temperature_c"), real_at("temperature_limit_c")},
        {}};
    hardware.general.device = input.whole_at<uint16_t>("device_id").value_or(0);
    for (const JsonInput& item : input.at("fans").items()) {
        Fan& fan = hardware.fans.emplace_back();
        fan.number = static_cast<uint8_t>(item.at("fan").whole(UINT8_MAX));
        fan.rpm = item.whole_at<uint16_t>("rpm");
        fan.is_slow = item.at("slow").flag();
    }
    return hardware;
}

}  // namespace rdmastat::fabric
