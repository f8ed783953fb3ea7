#include "mad/transport.h"

#include <endian.h>
#include <infiniband/mad.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "mad/query.h"
#include "mad/subnet.h"
#include "mad/umad.h"

namespace rdmastat::mad {
namespace {

// Virtual functions and the data ports of multi-plane adapters have this capability bit.
constexpr uint32_t kManagerDisabled = 1 << 10;

struct LocalPort {
    Link link;
    bool is_infiniband;
    PortState state;
    int pkey_index;
    bool has_smi;
};

// Agents answer in the default partition, which need not be the first in the table.
int default_pkey_index(const umad_port_t& port) {
    const std::span keys(port.pkeys, port.pkeys_size);
    for (const uint16_t key : {uint16_t{0xffff}, uint16_t{0x7fff}}) {
        if (const auto found = std::ranges::find(keys, key); found != keys.end())
            return static_cast<int>(found - keys.begin());
    }
    return 0;
}

std::vector<LocalPort> local_ports() {
    const std::unique_ptr<umad_device_node, decltype(Umad::free_ca_device_list)> devices(
        umad().get_ca_device_list(), umad().free_ca_device_list);
    std::vector<LocalPort> ports;
    for (const umad_device_node* device = devices.get(); device != nullptr; device = device->next) {
        umad_ca_t adapter{};
        if (umad().get_ca(device->ca_name, &adapter) < 0) continue;
        for (const umad_port_t* port : adapter.ports) {
            if (port == nullptr) continue;
            const std::string_view layer = port->link_layer;
            ports.push_back({{device->ca_name, static_cast<uint32_t>(port->portnum)},
                             layer == "InfiniBand" || layer == "IB",
                             static_cast<PortState>(port->state),
                             default_pkey_index(*port),
                             (be32toh(port->capmask) & kManagerDisabled) == 0});
        }
        umad().release_ca(&adapter);
    }
    std::ranges::stable_sort(ports, is_naturally_before,
                             [](const LocalPort& port) { return port.link.device; });
    return ports;
}

LocalPort choose_port(const LinkPatterns& via) {
    std::vector<LocalPort> ports = local_ports();
    const auto keep = [&](auto is_usable, const std::string& otherwise) {
        std::erase_if(ports, std::not_fn(is_usable));
        if (ports.empty()) throw Error(otherwise);
    };
    const std::string name = quote(join(via, ",", &LinkPattern::text));
    keep([&](const LocalPort& port) { return LinkSelection{via}.contains(port.link); },
         via.empty() ? "there are no RDMA devices" : "no such link " + name);
    keep([](const LocalPort& port) { return port.is_infiniband; },
         cat(via.empty() ? "no local port is" : name + " is not",
             " InfiniBand; RoCE has no fabric management"));
    keep([](const LocalPort& port) { return port.state > PortState::kDown; },
         via.empty() ? "every local InfiniBand port is down" : name + " is down");
    // Without a subnet manager no port is active, and directed routes can still show that.
    return *std::ranges::max_element(ports, {}, [](const LocalPort& port) {
        return std::pair(port.has_smi, port.state >= PortState::kActive);
    });
}

int in_milliseconds(Nanoseconds time) {
    // libibumad gives 0 a meaning of its own.
    return static_cast<int>(std::max<int64_t>(1, std::chrono::ceil<std::chrono::milliseconds>(time).count()));
}

class UmadTransport final : public Transport {
public:
    explicit UmadTransport(LocalPort port)
        : port_(std::move(port)),
          descriptor_(umad().open_port(port_.link.device.c_str(), static_cast<int>(port_.link.port))) {
        if (descriptor_ < 0) {
            throw Error(cat("cannot open the management device of ", port_.link.name(),
                            "; it needs the module ib_umad and, as a rule, root for /dev/infiniband/umad*"));
        }
        // The size of the header is known only once a port is open.
        buffer_.resize(umad().size() + sizeof(Datagram));
    }
    UmadTransport(const UmadTransport&) = delete;
    ~UmadTransport() override { umad().close_port(descriptor_); }

    void send(const Datagram& request, Destination destination, Nanoseconds timeout) override {
        const auto agent_class = static_cast<int>(field_of(request, 0, IB_MAD_MGMTCLASS_F));
        const bool is_general = destination.queue_pair == QueuePair::kGeneral;
        std::ranges::fill(buffer_, 0);
        std::memcpy(umad().get_mad(buffer_.data()), request.data(), request.size());
        umad().set_addr(buffer_.data(), destination.lid, static_cast<int>(destination.queue_pair), 0,
                        is_general ? static_cast<int>(IB_DEFAULT_QP1_QKEY) : 0);
        umad().set_pkey(buffer_.data(), port_.pkey_index);
        if (umad().send(descriptor_, agent_for(agent_class), buffer_.data(), sizeof(Datagram),
                        in_milliseconds(timeout), 0) < 0)
            throw SystemError("cannot send through " + port_.link.name(), errno);
    }

    std::optional<Arrival> receive(Nanoseconds longest_wait) override {
        int length = sizeof(Datagram);
        errno = 0;
        if (const int result =
                umad().recv(descriptor_, buffer_.data(), &length, in_milliseconds(longest_wait));
            result < 0) {
            if (result == -ETIMEDOUT || errno == EINTR || errno == EAGAIN) return std::nullopt;
            throw SystemError("cannot receive through " + port_.link.name(), -result);
        }
        Arrival arrival;
        std::memcpy(arrival.bytes.data(), umad().get_mad(buffer_.data()), arrival.bytes.size());
        if (length < static_cast<int>(sizeof(Datagram))) arrival.condition = Condition::kCutShort;
        if (umad().status(buffer_.data()) != 0) arrival.condition = Condition::kUnanswered;
        return arrival;
    }

private:
    int agent_for(int agent_class) {
        if (const auto found = agents_.find(agent_class); found != agents_.end()) return found->second;
        const int agent = umad().register_agent(descriptor_, agent_class, 1, 0, nullptr);
        if (agent < 0)
            throw Error(port_.link.name() +
                        " does not allow management datagrams; a virtual function, for one, has no SMI");
        return agents_[agent_class] = agent;
    }

    LocalPort port_;
    int descriptor_;
    std::map<int, int> agents_;
    std::vector<uint8_t> buffer_;
};

}  // namespace

std::unique_ptr<Transport> connect_to_fabric(const LinkPatterns& via) {
    return std::make_unique<UmadTransport>(choose_port(via));
}

}  // namespace rdmastat::mad
