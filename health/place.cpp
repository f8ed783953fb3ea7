#include "health/place.h"

#include "base/text.h"

namespace rdmastat {

std::string HostPort::text() const {
    return cat(slave ? *slave + " of " : "", device, '/', port, netns ? cat(" (", netns->text(), ')') : "");
}

std::optional<std::string> FabricPort::guid_text() const {
    return guid != 0 ? std::optional("0x" + hex(guid, 16)) : std::nullopt;
}

std::string number_and_label(uint8_t port, const std::optional<std::string>& label) {
    return cat(port, label ? cat(" [", *label, ']') : "");
}

std::string port_text(const std::string& node, std::optional<uint8_t> port,
                      const std::optional<std::string>& label) {
    if (!port) return label ? cat(node, '/', *label) : node;
    return cat(node, '/', number_and_label(*port, label));
}

std::string FabricPort::text() const { return port_text(label, port, port_label); }

std::string Place::text() const {
    return cat(link ? link->text() : node ? node->text() : "", peer ? cat(" (to ", peer->text(), ')') : "");
}

}  // namespace rdmastat
