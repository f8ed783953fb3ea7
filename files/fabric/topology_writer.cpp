#include <map>

#include "base/printable.h"
#include "base/text.h"
#include "fabric/port_labels.h"
#include "files/fabric/topology_file.h"
#include "files/limits.h"

namespace rdmastat::files {
namespace {

using fabric::End;
using fabric::Node;

// The format has no escapes, so a quote must not stand in the text.
std::string quoted_description(const Node& node) {
    std::string text = "\"";
    for (const char c : printable(node.description)) text += c == '"' ? "\\x22" : std::string(1, c);
    return text + '"';
}

class Writer {
public:
    Writer(const fabric::Topology& topology, const fabric::SwitchInfos& switches, PortLabels labels)
        : topology_(topology), switches_(switches), labels_(labels) {
        std::map<mad::Guid, size_t> uses;
        for (const Node& node : topology.nodes) {
            const size_t use = ++uses[node.info.guid];
            ids_.push_back(cat('"', std::array{'H', 'S', 'R'}.at(type_of(node)), '-', hex(node.info.guid, 16),
                               use > 1 ? cat('-', use) : "", '"'));
        }
    }

    std::string text() {
        text_ = kOwnTopologyHead;
        for (uint32_t node = 0; node < topology_.nodes.size(); ++node) {
            add_node(node);
            for (const End end : topology_.linked_ports(node)) {
                if (topology_.port(end).peer) add_link(end, *topology_.port(end).peer);
            }
        }
        return std::move(text_);
    }

private:
    static size_t type_of(const Node& node) { return static_cast<size_t>(node.info.type) - 1; }

    std::string lid_and_lmc(End end) const {
        const mad::PortInfo info = topology_.port(end).info.value_or(mad::PortInfo{});
        return cat("lid ", info.lid, " lmc ", info.lmc);
    }

    std::string port_text(End end, PortLabels labels = PortLabels::kLeftOut) const {
        return cat('[', end.port, ']',
                   labels == PortLabels::kWritten
                       ? cat('(', port_label(topology_.node(end), end.port).value_or(cat(end.port)), ')')
                       : "",
                   topology_.node(end).is_switch() ? "" : cat('(', hex(topology_.port(end).guid, 1), ") "));
    }

    void add_node(uint32_t index) {
        const Node& node = topology_.nodes[index];
        const bool is_enhanced = index < switches_.size() && switches_[index]
                                     ? switches_[index]->has_enhanced_port_zero
                                     : node.has_enhanced_port_zero;
        append(text_, "\nvendid=0x", hex(node.info.vendor, 1), "\ndevid=0x", hex(node.info.device, 1),
               "\nsysimgguid=0x", hex(node.info.system_guid, 1), '\n',
               std::array{"caguid", "switchguid", "rtguid"}.at(type_of(node)), "=0x", hex(node.info.guid, 1),
               node.is_switch() ? cat('(', hex(node.ports[0].guid, 1), ')') : "", '\n',
               std::array{"Ca", "Switch", "Rt"}.at(type_of(node)), '\t', node.info.ports, ' ', ids_[index],
               "\t\t# ", quoted_description(node),
               node.is_switch()
                   ? cat(is_enhanced ? " enhanced" : " base", " port 0 ", lid_and_lmc({index, 0}))
                   : "",
               '\n');
    }

    void add_link(End end, End peer) {
        append(text_, port_text(end, labels_), '\t', ids_[peer.node], port_text(peer), "\t\t# ",
               topology_.node(end).is_switch() ? "" : lid_and_lmc(end) + ' ',
               quoted_description(topology_.node(peer)), " lid ", topology_.lid_of(peer).value_or(0), ' ',
               topology_.mode_of(end).value_or(mad::LinkMode{}).text(), '\n');
    }

    const fabric::Topology& topology_;
    const fabric::SwitchInfos& switches_;
    PortLabels labels_;
    std::vector<std::string> ids_;
    std::string text_;
};

}  // namespace

std::string topology_text(const fabric::Topology& topology, const fabric::SwitchInfos& switches,
                          PortLabels labels) {
    std::string text = Writer(topology, switches, labels).text();
    require_readable("topology", text.size(), [&] { require_within_limits(topology); });
    return text;
}

}  // namespace rdmastat::files
