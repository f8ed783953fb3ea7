#include "host/sysfs.h"

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::host {
namespace {

const char* folder_of(Source source) { return source == Source::kPort ? "counters" : "hw_counters"; }

std::optional<std::string> text_in(const Folder& folder, const std::string& name) {
    const std::optional<std::string> text = folder.read(name);
    if (!text || trim(*text).empty()) return std::nullopt;
    return std::string(trim(*text));
}

std::optional<uint32_t> number_in(const Folder& folder, const std::string& name) {
    return to_decimal_or_hex<uint32_t>(text_in(folder, name).value_or(""));
}

// The "ACTIVE" of "4: ACTIVE".
std::optional<std::string> state_in(const Folder& folder, const std::string& name) {
    const std::optional<std::string> text = text_in(folder, name);
    if (!text) return std::nullopt;
    return std::string(trim(std::string_view(*text).substr(text->find(':') + 1)));
}

}  // namespace

std::vector<Link> links_in_sysfs(const std::string& sysfs,
                                 const std::function<bool(const std::string&)>& skip) {
    const Folder root(sysfs);
    if (!root) throw SystemError("cannot open " + sysfs, root.error());
    const Folder devices(root, "class/infiniband");
    if (!devices && devices.error() != ENOENT)
        throw SystemError(cat("cannot open ", sysfs, "/class/infiniband"), devices.error());

    std::vector<Link> links;
    for (const std::string& name : devices.names()) {
        const auto index = static_cast<uint32_t>(devices.inode_of_folder(name).value_or(0));
        const size_t listed = links.size();
        if (!skip(name)) {
            for (const std::string& port : Folder(devices, name + "/ports").names()) {
                if (const auto number = to_number<uint32_t>(port)) links.push_back({name, *number, index});
            }
        }
        // A device whose ports cannot be listed, such as a dangling link in a copy, must not pass unseen.
        if (links.size() == listed && (index != 0 || !devices.has(name))) links.push_back({name, 1, index});
    }
    return links;
}

void parse_rate(std::string_view text, PortInfo& info) {
    const std::vector<std::string_view> words = split(text, ' ');
    if (words.size() < 2 || words[1] != "Gb/sec") return;
    info.rate_gbps = to_real(words[0]);
    const size_t open = text.find('(');
    if (open == std::string_view::npos || !text.ends_with(')')) return;
    const std::vector<std::string_view> lanes = split(text.substr(open + 1, text.size() - open - 2), ' ');
    info.width = lanes[0];
    if (lanes.size() > 1) info.speed = lanes[1];
}

SysfsPort::SysfsPort(const std::string& sysfs, const Link& link, Folder::Files files)
    : number_(link.port),
      device_(cat(sysfs, "/class/infiniband/", link.device), files),
      port_(device_, cat("ports/", link.port)),
      counters_(port_, folder_of(Source::kPort)),
      counter_names_(counters_.names()) {}

bool SysfsPort::has_folder(Source source) const { return port_.has(folder_of(source)); }

bool SysfsPort::has_extended_counters() const {
    return std::ranges::count(counter_names_, std::string_view("unicast_xmit_packets")) > 0;
}

PortInfo SysfsPort::info(Scope::Info depth) const {
    PortInfo info;
    info.node_guid = text_in(device_, "node_guid");
    info.link_layer = text_in(port_, "link_layer");
    if (depth == Scope::Info::kIdentity) return info;

    info.state = state_in(port_, "state");
    info.phys_state = state_in(port_, "phys_state");
    parse_rate(text_in(port_, "rate").value_or(""), info);
    info.model = text_in(device_, "hca_type");
    info.board_id = text_in(device_, "board_id");
    info.firmware = text_in(device_, "fw_ver");
    if (depth == Scope::Info::kStatus) return info;

    // Ethernet has no subnet manager, and its ports show a LID of zero.
    if (info.link_layer != "Ethernet") {
        info.lid = number_in(port_, "lid");
        info.lmc = number_in(port_, "lid_mask_count");
        info.sm_lid = number_in(port_, "sm_lid");
    }
    constexpr size_t kPrefixLength = std::size("fe80:0000:0000:0000:") - 1;
    if (const auto gid = text_in(port_, "gids/0"); gid && gid->size() > kPrefixLength)
        info.port_guid = gid->substr(kPrefixLength);
    info.capability_mask = text_in(port_, "cap_mask");
    info.sys_image_guid = text_in(device_, "sys_image_guid");
    info.node_description = text_in(device_, "node_desc");

    info.netdev = netdev();
    return info;
}

std::optional<std::string> SysfsPort::netdev() const {
    if (auto name = text_in(port_, "gid_attrs/ndevs/0")) return name;
    // IPoIB interfaces hang on the PCI device, and count their ports from zero.
    const Folder interfaces(device_, "device/net");
    for (const std::string& name : interfaces.names()) {
        if (number_in(interfaces, name + "/dev_port") == number_ - 1) return name;
    }
    return std::nullopt;
}

Counters SysfsPort::counters(Source source, const Scope& scope, std::vector<std::string>& unreadable) const {
    const auto read_all = [&](const Folder& folder, const std::vector<std::string>& names) {
        if (!folder && has_folder(source))
            throw SystemError(cat("cannot open ", folder_of(source), " in sysfs"), folder.error());
        Counters counters;
        counters.reserve(names.size());
        for (const std::string& name : names) {
            // lifespan is how long the kernel caches the others.
            if ((source == Source::kHw && name == "lifespan") || !scope.accepts(name, source)) continue;
            const std::string text = folder.read(name).value_or("");
            if (const auto value = to_number<uint64_t>(trim(text))) {
                counters.push_back({name, *value});
            } else if (!text.starts_with("N/A")) {
                unreadable.push_back(name);
            }
        }
        return counters;
    };
    if (source == Source::kPort) return read_all(counters_, counter_names_);
    const Folder folder(port_, folder_of(source));
    return read_all(folder, folder.names());
}

}  // namespace rdmastat::host
