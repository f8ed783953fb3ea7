#include "host/sysfs.h"

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/text.h"

namespace rdmastat::host {
namespace {

const char* folder_of(Source source) { return source == Source::kPort ? "counters" : "hw_counters"; }

// The "ACTIVE" of "4: ACTIVE".
std::optional<std::string> state_in(const Folder& folder, const std::string& name) {
    const std::optional<std::string> text = folder.text(name);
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

void parse_rate(std::string_view text, PortFacts& info) {
    const std::vector<std::string_view> words = split(text, ' ');
    if (words.size() < 2 || words[1] != "Gb/sec") return;
    info.rate_gbps = to_real(words[0]);
    const size_t open = text.find('(');
    if (open == std::string_view::npos || !text.ends_with(')')) return;
    const std::vector<std::string_view> lanes = split(text.substr(open + 1, text.size() - open - 2), ' ');
    info.width = lanes[0];
    if (lanes.size() > 1) info.speed = lanes[1];
}

std::optional<std::string> value_in_lines(std::string_view text, std::string_view label) {
    for (const std::string_view line : split(text, '\n')) {
        if (line.starts_with(label)) return std::string(trim(line.substr(label.size())));
    }
    return std::nullopt;
}

std::string path_of_device(const std::string& sysfs, const Link& link) {
    return cat(sysfs, "/class/infiniband/", link.device);
}

std::string path_of_port(const std::string& sysfs, const Link& link) {
    return cat(path_of_device(sysfs, link), "/ports/", link.port);
}

SysfsPort::SysfsPort(const std::string& sysfs, const Link& link, Folder::Files files)
    : device_(path_of_device(sysfs, link), files),
      port_(device_, cat("ports/", link.port)),
      counters_(port_, folder_of(Source::kPort)),
      counter_files_(files_in(counters_)) {
    if (counters_ && !has_extended_counters()) prefer_vendor_counters();
}

std::vector<SysfsPort::CounterFile> SysfsPort::files_in(const Folder& folder) {
    std::vector<CounterFile> files;
    for (const std::string& name : folder.names()) files.push_back({name, name});
    return files;
}

// Old vendor stacks leave counters/ at 32 bits, and have port_xmit_data_64, port_unicast_xmit_packets and
// their like beside it.
void SysfsPort::prefer_vendor_counters() {
    for (const std::string& file : Folder(port_, "counters_ext").names()) {
        std::string_view name = file;
        if (name.ends_with("_64")) name.remove_suffix(std::size("_64") - 1);
        if (name.starts_with("port_unicast") || name.starts_with("port_multicast"))
            name.remove_prefix(std::size("port_") - 1);
        const std::string path = "../counters_ext/" + file;
        if (find_row(name, Source::kPort) == nullptr ||
            counters_.read(path).value_or("N/A").starts_with("N/A"))
            continue;
        std::erase_if(counter_files_, [&](const CounterFile& narrow) { return narrow.name == name; });
        counter_files_.push_back({std::string(name), path});
    }
    std::ranges::sort(counter_files_, is_naturally_before, &CounterFile::name);
}

bool SysfsPort::has_folder(Source source) const {
    return (source == Source::kDevice ? device_ : port_).has(folder_of(source));
}

bool SysfsPort::has_extended_counters() const {
    return std::ranges::any_of(counter_files_, [](const CounterFile& file) {
        return file.name == "unicast_xmit_packets" || file.path != file.name;
    });
}

PortFacts SysfsPort::info(Scope::Info depth) const {
    PortFacts info;
    info.node_guid = device_.text("node_guid");
    info.link_layer = port_.text("link_layer");
    info.state = state_in(port_, "state");
    parse_rate(port_.text("rate").value_or(""), info);
    if (depth > Scope::Info::kLink || !info.is_active()) info.phys_state = state_in(port_, "phys_state");
    if (depth == Scope::Info::kLink) return info;

    info.model = device_.text("hca_type");
    info.board_id = device_.text("board_id");
    info.firmware = device_.text("fw_ver");
    if (depth < Scope::Info::kEverything) return info;

    // Ethernet has no subnet manager, and its ports show a LID of zero.
    if (info.link_layer != "Ethernet") {
        info.lid = port_.number("lid");
        info.lmc = port_.number("lid_mask_count");
        info.sm_lid = port_.number("sm_lid");
    }
    constexpr size_t kPrefixLength = std::size("fe80:0000:0000:0000:") - 1;
    if (const auto gid = port_.text("gids/0"); gid && gid->size() > kPrefixLength)
        info.port_guid = gid->substr(kPrefixLength);
    info.capability_mask = port_.text("cap_mask");
    info.sys_image_guid = device_.text("sys_image_guid");
    info.node_description = device_.text("node_desc");
    return info;
}

std::optional<uint16_t> SysfsPort::own_agent_lid() const {
    const uint32_t lid = port_.number("lid").value_or(0);
    if (lid == 0 || lid >= UINT16_MAX || (port_.number("pkeys/0").value_or(0) & kFullMember) == 0)
        return std::nullopt;
    return static_cast<uint16_t>(lid);
}

Counters SysfsPort::counters(Source source, const Scope& scope, std::vector<std::string>& unreadable,
                             const Counters& known) const {
    const auto read_all = [&](const Folder& folder, const std::vector<CounterFile>& files) {
        if (!folder && has_folder(source))
            throw SystemError(cat("cannot open ", folder_of(source), " in sysfs"), folder.error());
        Counters counters;
        counters.reserve(files.size());
        for (const auto& [name, path] : files) {
            // lifespan is how long the kernel caches the others.
            if (source != Source::kPort && name == "lifespan") continue;
            if (!scope.accepts(name, source) && (source != Source::kHw || section_marked_by(name) == nullptr))
                continue;
            // A vendor's file may be wider than what is known.
            if (const auto given = std::ranges::find(known, name, &Counter::name);
                given != known.end() && path == name) {
                counters.push_back(*given);
                continue;
            }
            const std::string text = folder.read(path).value_or("");
            if (const auto value = to_number<uint64_t>(trim(text))) {
                counters.push_back({name, *value});
            } else if (!text.starts_with("N/A")) {
                unreadable.push_back(name);
            }
        }
        return counters;
    };
    if (source == Source::kPort) return read_all(counters_, counter_files_);
    // Where the port has neither folder we may be outside the device's namespace, and there a read of the
    // device's has crashed kernels.
    if (source == Source::kDevice && !counters_ && !has_folder(Source::kHw)) return {};
    const Folder folder(source == Source::kDevice ? device_ : port_, folder_of(source));
    return read_all(folder, files_in(folder));
}

}  // namespace rdmastat::host
