#include "host/roles.h"

#include <algorithm>

#include "base/folder.h"
#include "base/text.h"
#include "host/sysfs.h"

namespace rdmastat::host {
namespace {

class Classifier {
public:
    Classifier(const std::vector<Link>& ports, const std::string& sysfs)
        : first_(ports.front()),
          port_count_(static_cast<uint32_t>(ports.size())),
          sysfs_(sysfs),
          device_(cat(sysfs, "/class/infiniband/", first_.device)),
          function_(device_, "device"),
          common_(read_identity()) {}

    std::vector<PortClass> port_classes() const {
        std::vector<PortClass> port_classes(port_count_, common_);
        const bool is_ethernet = device_.text(file_of(first_.port, "link_layer")) == "Ethernet";
        if (const std::optional<PortClass> whole = port_class_of_whole_device(is_ethernet))
            return {port_classes.size(), *whole};
        if (is_ethernet && describe_embedded_switch(port_classes)) return port_classes;

        const PortClass function = port_class_of_function();
        for (uint32_t i = 0; i < port_count_; ++i) {
            port_classes[i] = function;
            describe_interfaces(port_classes[i], first_.port + i);
        }
        port_classes.front().speaks_for_device = true;
        return port_classes;
    }

private:
    static std::string file_of(uint32_t port, std::string_view name) {
        return cat("ports/", port, '/', name);
    }

    // Another function in the same PCI slot, from this one's folder.
    std::string neighbour(uint32_t function) const { return cat("../", common_.pci_slot(), '.', function); }

    std::vector<std::string> devices_on(const std::string& function) const {
        return Folder(function_, function + "/infiniband").names();
    }

    PortClass read_identity() const {
        const std::string uevent = function_.read("uevent").value_or("");
        PortClass port_class;
        port_class.pci_address = value_in_lines(uevent, "PCI_SLOT_NAME=");
        port_class.pci_id = value_in_lines(uevent, "PCI_ID=");
        port_class.driver = value_in_lines(uevent, "DRIVER=");
        return port_class;
    }

    bool has_no_gid_table() const {
        return !device_.has(file_of(first_.port, "gids/0")) && device_.has(file_of(first_.port, "gids"));
    }

    std::optional<PortClass> port_class_of_whole_device(bool is_ethernet) const {
        PortClass port_class = common_;
        port_class.port_filter = PortFilter::kEverything;
        const bool has_hw_counters = device_.has(file_of(first_.port, "hw_counters"));
        if (is_ethernet) {
            port_class.role = PortRole::kAuxiliary;
            const bool is_bare = !has_hw_counters && port_count_ == 1 && has_no_gid_table() &&
                                 !device_.has(file_of(first_.port, "counters"));
            return is_bare ? std::optional(port_class) : std::nullopt;
        }
        port_class.parent = has_hw_counters ? std::nullopt : whole_port();
        port_class.role = port_class.parent ? PortRole::kPlane : PortRole::kBridge;
        port_class.has_port_counters = port_class.role == PortRole::kPlane;
        return port_class.parent || is_bridge() ? std::optional(port_class) : std::nullopt;
    }

    // Planes are the ports of a second device with the same function and GUID. Where a container hides all
    // counters, their number tells which of the two has them.
    std::optional<std::string> whole_port() const {
        for (const std::string& name : devices_on(".")) {
            const Folder other(function_, "infiniband/" + name);
            if (name != first_.device && other.text("node_guid") == device_.text("node_guid") &&
                (other.has("ports/1/hw_counters") || Folder(other, "ports").names().size() < port_count_))
                return name;
        }
        return std::nullopt;
    }

    // The bridge to a board's NVSwitches has four InfiniBand functions, of which the first two bear a mark.
    // No other card has so many, which spares the rest a slow read of their VPD.
    bool is_bridge() const {
        if (first_.port_class.role == PortRole::kBridge) return true;
        if (!common_.pci_address || !function_.has(neighbour(2) + "/infiniband") ||
            function_.has(neighbour(2) + "/physfn") || function_.has("physfn"))
            return false;
        for (const uint32_t function : {0U, 1U}) {
            const std::optional<std::string> vpd = function_.read(neighbour(function) + "/vpd");
            if (vpd && vpd->find("SMDL=SW_MNG") != std::string::npos) return true;
            if (!vpd && refuses_error_counters(neighbour(function))) return true;
        }
        return false;
    }

    // Only root may read the VPD. This costs a line in the kernel log, so a bridge is not asked twice.
    bool refuses_error_counters(const std::string& function) const {
        const std::vector<std::string> devices = devices_on(function);
        if (devices.empty()) return false;
        const Folder counters(function_, cat(function, "/infiniband/", devices.front(), "/ports/1/counters"));
        return counters.has("symbol_error") && !counters.text("symbol_error") &&
               counters.text("port_xmit_data");
    }

    PortClass port_class_of_function() const {
        PortClass port_class = common_;
        const char* owner = function_.has("physfn") ? "physfn" : function_.has("sfnum") ? ".." : nullptr;
        // A guest is not shown the physical function, but a VF has no PCIe link of its own.
        if (owner != nullptr || (common_.pci_address && function_.number("current_link_width") == 0U))
            port_class.role = PortRole::kVf;
        if (owner == nullptr) return port_class;

        // The device of a bond or an embedded switch hangs on the slot's first function.
        PortClass physical;
        physical.pci_address =
            value_in_lines(function_.read(cat(owner, "/uevent")).value_or(""), "PCI_SLOT_NAME=");
        std::vector<std::string> devices = devices_on(owner);
        if (devices.empty()) devices = devices_on(cat(owner, "/../", physical.pci_slot(), ".0"));
        // From the host, a pod's VF is no link, although its sysfs hides the host's devices.
        port_class.parent = !devices.empty() ? std::optional(devices.front())
                            : first_.netns   ? physical.pci_address
                                             : std::nullopt;
        return port_class;
    }

    void describe_interfaces(PortClass& port_class, uint32_t port) const {
        const Folder net(sysfs_ + "/class/net");
        std::optional<std::string> own;
        const Folder interfaces(function_, "net");
        for (const std::string& name : interfaces.names()) {
            // Interfaces count their ports from zero. An IPoIB child has its parent's name in front of its
            // own.
            if (!own && interfaces.number(name + "/dev_port") == port - 1) own = name;
        }
        if (!own) own = device_.text(file_of(port, "gid_attrs/ndevs/0"));
        if (!own) return;
        port_class.interfaces = {*own};
        if (port_class.role == PortRole::kVf) return;

        std::optional<std::string> list = net.text(*own + "/master/bonding/slaves");
        if (!list && !common_.pci_address) list = net.text(*own + "/bonding/slaves");
        std::vector<std::string> slaves;
        for (const std::string_view slave : list ? split(*list, ' ') : std::vector<std::string_view>{}) {
            if (is_served(Folder(net, cat(slave, "/device")))) slaves.emplace_back(slave);
        }
        if (slaves.size() < 2 || port_count_ > 1) return;
        port_class.role = PortRole::kBond;
        port_class.interfaces = std::move(slaves);
    }

    // A slave on another card, or with an RDMA device of its own, carries none of this port's traffic.
    bool is_served(const Folder& function) const {
        if (!common_.pci_address) return true;
        const std::vector<std::string> devices = Folder(function, "infiniband").names();
        return value_in_lines(function.read("uevent").value_or(""), "PCI_SLOT_NAME=")
                   .value_or("")
                   .starts_with(common_.pci_slot() + '.') &&
               (devices.empty() || std::ranges::count(devices, first_.device) > 0);
    }

    struct Uplink {
        std::string function;
        std::string interface;
    };

    std::optional<Uplink> uplink_of(const std::string& function) const {
        const Folder interfaces(function_, function + "/net");
        for (const std::string& name : interfaces.names()) {
            const std::string label = interfaces.text(name + "/phys_port_name").value_or("");
            if (label.starts_with('p') && to_number<uint32_t>(label.substr(1))) return Uplink{function, name};
        }
        return std::nullopt;
    }

    // One device may span the functions that have none of their own.
    std::vector<Uplink> uplinks() const {
        constexpr uint32_t kMostFunctions = 8;
        std::vector<Uplink> found;
        if (std::optional<Uplink> own = uplink_of(".")) found.push_back(std::move(*own));
        for (uint32_t function = 1;
             common_.pci_function() == "0" && !found.empty() && function < kMostFunctions; ++function) {
            std::optional<Uplink> next =
                devices_on(neighbour(function)).empty() ? uplink_of(neighbour(function)) : std::nullopt;
            if (!next) break;
            found.push_back(std::move(*next));
        }
        return found;
    }

    // Each physical function has a run of ports: its own, one for each possible VF, and last its uplink.
    bool describe_embedded_switch(std::vector<PortClass>& port_classes) const {
        if (port_count_ < 2 || !has_no_gid_table()) return false;
        const std::vector<Uplink> functions = uplinks();
        if (functions.empty() || port_count_ % functions.size() != 0) return false;
        const uint32_t run = port_count_ / static_cast<uint32_t>(functions.size());
        for (uint32_t i = 0; i < port_count_; ++i) {
            const Uplink& uplink = functions[i / run];
            PortClass& port_class = port_classes[i];
            // Every port shows the counters of the first function's link.
            port_class.has_port_counters = port_class.speaks_for_device = i == run - 1;
            port_class.is_uplink = i % run == run - 1;
            if (port_class.is_uplink) {
                port_class.interfaces = {uplink.interface};
            } else {
                describe_representor(port_class, first_.port + i,
                                     i % run > 0 ? cat(uplink.function, "/virtfn", i % run - 1) : "");
            }
        }
        return true;
    }

    void describe_representor(PortClass& port_class, uint32_t port, const std::string& vf) const {
        port_class.role = PortRole::kRepresentor;
        port_class.port_filter = PortFilter::kEverything;
        if (device_.text(file_of(port, "state")).value_or("").ends_with("DOWN")) return;
        const std::vector<std::string> devices = vf.empty() ? std::vector<std::string>{} : devices_on(vf);
        if (!devices.empty()) port_class.parent = devices.front();
        port_class.port_filter = port_class.parent ? PortFilter::kWithEchoes : PortFilter::kDistinct;
    }

    const Link& first_;
    uint32_t port_count_;
    const std::string& sysfs_;
    Folder device_;
    Folder function_;
    PortClass common_;
};

}  // namespace

void classify(std::vector<Link>& ports, const std::string& sysfs) {
    std::vector<PortClass> port_classes = Classifier(ports, sysfs).port_classes();
    for (size_t i = 0; i < ports.size(); ++i) ports[i].port_class = std::move(port_classes[i]);
}

}  // namespace rdmastat::host
