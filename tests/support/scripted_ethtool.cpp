#include "tests/support/scripted_ethtool.h"

#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>

#include <algorithm>
#include <cerrno>

#include "host/cables/ethernet_signal.h"

namespace rdmastat::test {
namespace {

std::string generic_message(const std::string& attributes) {
    return message(bytes_of(genlmsghdr{}) + attributes);
}

}  // namespace

ScriptedEthtool::ScriptedEthtool() {
    kernel.on(GENL_ID_CTRL, {generic_message(attribute(CTRL_ATTR_FAMILY_ID, bytes_of(kFamily)))});
    kernel.on(kFamily, [this](const SentRequest& request) { return Datagrams{answer(request)}; });
}

std::string ScriptedEthtool::answer(const SentRequest& request) {
    if (request.bytes[0] == ETHTOOL_MSG_FEC_GET) return generic_message(fec);
    if (request.bytes[0] == ETHTOOL_MSG_LINKSTATE_GET) return generic_message(link_state);
    if (request.bytes[0] != ETHTOOL_MSG_MODULE_EEPROM_GET) return refusal(EOPNOTSUPP);
    if (module_error != 0) return refusal(module_error);
    if (module_reply) return generic_message(*module_reply);

    const SentRequest read{0, false, request.bytes.substr(sizeof(genlmsghdr))};
    const auto page = read.attributes().require(ETHTOOL_A_MODULE_EEPROM_PAGE).as<uint8_t>();
    const uint32_t offset = read.number(ETHTOOL_A_MODULE_EEPROM_OFFSET);
    const uint32_t length = read.number(ETHTOOL_A_MODULE_EEPROM_LENGTH);
    if (offset / 128 != (offset + length - 1) / 128 || (page > 0 && offset < 128)) return refusal(EINVAL);
    const size_t start = position_of(page, offset);
    for (size_t i = 0; i < length; ++i) positions_read.push_back(start + i);
    return generic_message(
        attribute(ETHTOOL_A_MODULE_EEPROM_DATA, memory.substr(std::min(start, memory.size()), length)));
}

LinkSignal ScriptedEthtool::read(bool is_up, const BitCounts& statistics) {
    netlink::EthtoolClient client(kernel.connector(), "eth0");
    CableSample cable;
    cable.is_up = is_up;
    cable.signal.counts = statistics;
    host::read_ethernet_signal(client, true, cable);
    return cable.signal;
}

}  // namespace rdmastat::test
