#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

namespace rdmastat::netlink {

// Datagrams to and from the kernel. Both calls throw SystemError.
class Transport {
public:
    virtual ~Transport() = default;
    virtual void send(std::span<const std::byte> datagram) = 0;

    // Returns the datagram's size. One that does not fit is an error.
    virtual size_t receive(std::span<std::byte> buffer) = 0;
};

using Connector = std::function<std::unique_ptr<Transport>()>;

std::unique_ptr<Transport> connect_to_kernel();
std::unique_ptr<Transport> connect_to_generic_netlink();
std::unique_ptr<Transport> connect_to_routing_netlink();

}  // namespace rdmastat::netlink
