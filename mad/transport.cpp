#include "mad/transport.h"

#include <endian.h>
#include <infiniband/mad.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "base/error.h"
#include "base/text.h"
#include "mad/port_choice.h"
#include "mad/query.h"
#include "mad/umad.h"

namespace rdmastat::mad {
namespace {

// Virtual functions and the data ports of multi-plane adapters have this capability bit.
constexpr uint32_t kManagerDisabled = 1 << 10;

std::vector<Candidate> local_ports() {
    const std::unique_ptr<umad_device_node, decltype(Umad::free_ca_device_list)> devices(
        umad().get_ca_device_list(), umad().free_ca_device_list);
    std::vector<Candidate> ports;
    for (const umad_device_node* device = devices.get(); device != nullptr; device = device->next) {
        umad_ca_t adapter{};
        if (umad().get_ca(device->ca_name, &adapter) < 0) continue;
        for (const umad_port_t* port : adapter.ports) {
            if (port == nullptr) continue;
            const std::string_view layer = port->link_layer;
            ports.push_back({{device->ca_name, static_cast<uint32_t>(port->portnum)},
                             layer == "InfiniBand" || layer == "IB",
                             static_cast<PortState>(port->state),
                             (be32toh(port->capmask) & kManagerDisabled) == 0,
                             be64toh(port->port_guid),

                             {port->pkeys, port->pkeys + port->pkeys_size}});
        }
        umad().release_ca(&adapter);
    }
    std::ranges::stable_sort(ports, is_naturally_before,
                             [](const Candidate& port) { return port.link.device; });
    return ports;
}

int in_milliseconds(Nanoseconds time) {
    // libibumad gives 0 a meaning of its own.
    return static_cast<int>(std::max<int64_t>(1, std::chrono::ceil<std::chrono::milliseconds>(time).count()));
}

// The management device of one port.
class UmadPort {
public:
    using Arrival = Transport::Arrival;
    using Condition = Transport::Condition;

    UmadPort(Candidate port, int key_index)
        : port_(std::move(port)),
          key_index_(key_index),
          descriptor_(umad().open_port(port_.link.device.c_str(), static_cast<int>(port_.link.port))) {
        if (descriptor_ < 0) {
            throw Error(cat("cannot open the management device of ", port_.link.name(),
                            "; it needs the module ib_umad and, as a rule, root for /dev/infiniband/umad*"));
        }
        // The size of the header is known only once a port is open.
        buffer_.resize(umad().size() + sizeof(Datagram));
    }
    UmadPort(const UmadPort&) = delete;
    ~UmadPort() { umad().close_port(descriptor_); }

    void send(const Datagram& request, Destination destination, Nanoseconds timeout) {
        const auto agent_class = static_cast<int>(field_of(request, 0, IB_MAD_MGMTCLASS_F));
        const bool is_general = destination.queue_pair == QueuePair::kGeneral;
        std::ranges::fill(buffer_, 0);
        std::memcpy(umad().get_mad(buffer_.data()), request.data(), request.size());
        umad().set_addr(buffer_.data(), destination.lid, static_cast<int>(destination.queue_pair),
                        destination.service_level, is_general ? static_cast<int>(IB_DEFAULT_QP1_QKEY) : 0);
        umad().set_pkey(buffer_.data(), key_index_);
        if (umad().send(descriptor_, agent_for(agent_class), buffer_.data(), sizeof(Datagram),
                        in_milliseconds(timeout), 0) < 0)
            throw SystemError("cannot send through " + port_.link.name(), errno);
    }

    std::optional<Arrival> receive(Nanoseconds longest_wait) {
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
                        " does not allow subnet management. A virtual function never does; a multi-plane "
                        "adapter needs a second device, from 'rdma dev add smi0 type SMI parent " +
                        shell_word(port_.link.device) + "'");
        return agents_[agent_class] = agent;
    }

    Candidate port_;
    int key_index_;
    int descriptor_;
    std::map<int, int> agents_;
    std::vector<uint8_t> buffer_;
};

class UmadTransport final : public Transport {
public:
    explicit UmadTransport(const PortChoice& choice)
        : local_(choice.local), general_(choice.general, choice.key_index) {
        if (choice.subnet.link != choice.general.link) subnet_.emplace(choice.subnet, 0);
    }

    LocalPort local_port() const override { return local_; }

    void send(const Datagram& request, Destination destination, Nanoseconds timeout) override {
        last_used_ = subnet_ && destination.queue_pair == QueuePair::kSubnet ? &*subnet_ : &general_;
        last_used_->send(request, destination, timeout);
    }

    // libibumad waits on one port at a time, so two take turns.
    std::optional<Arrival> receive(Nanoseconds longest_wait) override {
        if (!subnet_) return general_.receive(longest_wait);
        constexpr std::chrono::milliseconds kTurn(1);
        if (std::optional<Arrival> arrival = last_used_->receive(kTurn)) return arrival;
        last_used_ = last_used_ == &general_ ? &*subnet_ : &general_;
        return last_used_->receive(kTurn);
    }

private:
    LocalPort local_;
    UmadPort general_;
    std::optional<UmadPort> subnet_;
    UmadPort* last_used_ = &general_;
};

}  // namespace

std::unique_ptr<Transport> connect_to_fabric(const LinkPatterns& via) {
    return std::make_unique<UmadTransport>(choose_port(local_ports(), via));
}

std::unique_ptr<Transport> connect_to_own_port(const Link& link) {
    // libibumad notes the kernel's version in its globals when it opens a port.
    static std::mutex opening;
    const std::lock_guard lock(opening);
    Candidate port{};
    port.link = link;
    return std::make_unique<UmadTransport>(PortChoice{port, port, {.link = link}});
}

}  // namespace rdmastat::mad
