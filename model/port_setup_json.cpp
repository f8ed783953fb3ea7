#include "model/port_setup_json.h"

#include "base/text.h"

namespace rdmastat {
namespace {

template <class Read>
auto each_at(const JsonInput& json, std::string_view key, Read read) {
    std::vector<decltype(read(json))> items;
    for (const JsonInput& item : json.items_at(key)) items.push_back(read(item));
    return items;
}

Address address_in(const JsonInput& input) {
    const std::optional<Address> address = Address::parse(input.text());
    if (!address) input.reject("is not an address");
    return *address;
}

Json gid_entry_json(const GidEntry& entry) {
    Json json = Json::object();
    json.set("index", entry.index).set("gid", cat(entry.gid.is_ipv4() ? "::ffff:" : "", entry.gid.text()));
    json.set("roce_version", entry.roce_version).set("netdev", entry.netdev);
    return json;
}

GidEntry gid_entry_in(const JsonInput& json) {
    return {static_cast<uint32_t>(json.at("index").whole(UINT32_MAX)), address_in(json.at("gid")),
            json.whole_at<uint8_t>("roce_version"), json.text_at("netdev")};
}

Json interface_address_json(const InterfaceAddress& address) {
    Json json = Json::object();
    json.set("address", address.address.text()).set("prefix_length", address.prefix_length);
    json.set("netdev", address.netdev).set("answers_arp_for_others", address.answers_for_others);
    return json;
}

InterfaceAddress interface_address_in(const JsonInput& json) {
    return {address_in(json.at("address")), static_cast<uint8_t>(json.at("prefix_length").whole(128)),
            json.at("netdev").text(), json.flag_at("answers_arp_for_others")};
}

Json switch_port_json(const SwitchPort& far) {
    Json json = Json::object();
    json.set("netdev", far.netdev).set("switch", far.name).set("port", far.port);
    return json;
}

SwitchPort switch_port_in(const JsonInput& json) {
    return {json.at("netdev").text(), json.at("switch").text(), json.at("port").text()};
}

uint16_t pkey_in(const JsonInput& input) {
    const std::optional<uint16_t> pkey = to_decimal_or_hex<uint16_t>(input.text());
    if (!pkey) input.reject("is not a P_Key");
    return *pkey;
}

std::optional<Priorities> priorities_at(const JsonInput& json, std::string_view key) {
    const std::optional<JsonInput> array = json.find(key);
    if (!array) return std::nullopt;
    Priorities priorities;
    for (const JsonInput& item : array->items()) priorities.set(item.whole(priorities.size() - 1));
    return priorities;
}

}  // namespace

Json setup_json(const PortSetup& setup) {
    Json json = Json::object();
    if (setup.gids) json.set("gids", Json::array(*setup.gids, gid_entry_json));
    if (!setup.has_gid_table) json.set("has_gid_table", false);
    if (!setup.pkeys.empty()) json.set("pkeys", Json::array(setup.pkeys, pkey_text));
    if (!setup.addresses.empty()) json.set("addresses", Json::array(setup.addresses, interface_address_json));
    json.set("mtu", setup.mtu).set("netdev_mtu", setup.netdev_mtu);
    if (setup.pfc) json.set("pfc", numbers_of(*setup.pfc));
    if (setup.trust) json.set("trust", name_of(*setup.trust));
    if (setup.ecn) json.set("ecn", numbers_of(*setup.ecn));
    if (!setup.switch_ports.empty())
        json.set("switch_ports", Json::array(setup.switch_ports, switch_port_json));
    return json;
}

PortSetup setup_in(const JsonInput& json) {
    PortSetup setup;
    if (json.find("gids")) setup.gids = each_at(json, "gids", gid_entry_in);
    setup.has_gid_table = json.flag_at("has_gid_table").value_or(true);
    setup.pkeys = each_at(json, "pkeys", pkey_in);
    setup.addresses = each_at(json, "addresses", interface_address_in);
    setup.mtu = json.whole_at<uint32_t>("mtu");
    setup.netdev_mtu = json.whole_at<uint32_t>("netdev_mtu");
    setup.pfc = priorities_at(json, "pfc");
    // One that a later version has added is unknown here.
    setup.trust = value_named(json.text_at("trust").value_or(""), Trust::kDscp, Trust::kNotDscp);
    setup.ecn = priorities_at(json, "ecn");
    setup.switch_ports = each_at(json, "switch_ports", switch_port_in);
    return setup;
}

}  // namespace rdmastat
