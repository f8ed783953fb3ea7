#include "netlink/transport.h"

#include <linux/netlink.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.h"
#include "base/file.h"

namespace rdmastat::netlink {
namespace {

class KernelSocket final : public Transport {
public:
    explicit KernelSocket(int protocol)
        : name_(protocol == NETLINK_RDMA    ? "RDMA netlink"
                : protocol == NETLINK_ROUTE ? "routing netlink"
                                            : "generic netlink"),
          socket_(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, protocol)) {
        if (!socket_ && protocol == NETLINK_RDMA && (errno == EPROTONOSUPPORT || errno == EAFNOSUPPORT)) {
            throw Error(
                "no RDMA in this kernel: it has no RDMA netlink; load the adapter's driver, or run 'modprobe "
                "ib_core'");
        }
        if (!socket_) fail("cannot open a socket for ", errno);
        // A kernel without extended acks refuses this, and its errors then come without a sentence.
        const int on = 1;
        setsockopt(socket_.get(), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof on);
    }

    void send(std::span<const std::byte> datagram) override {
        // Without an address it goes to the kernel.
        if (TEMP_FAILURE_RETRY(::send(socket_.get(), datagram.data(), datagram.size(), 0)) < 0) {
            fail("cannot send on ", errno);
        }
    }

    size_t receive(std::span<std::byte> buffer) override {
        // With MSG_TRUNC the size is that of the whole datagram, also if it did not fit.
        const ssize_t size = TEMP_FAILURE_RETRY(recv(socket_.get(), buffer.data(), buffer.size(), MSG_TRUNC));
        if (size < 0) fail("cannot receive on ", errno);
        if (static_cast<size_t>(size) > buffer.size()) fail("cannot receive on ", EMSGSIZE);
        return static_cast<size_t>(size);
    }

private:
    [[noreturn]] void fail(const char* what, int code) const {
        throw SystemError(std::string(what) + name_, code);
    }

    const char* name_;
    Descriptor socket_;
};

}  // namespace

std::unique_ptr<Transport> connect_to_kernel() { return std::make_unique<KernelSocket>(NETLINK_RDMA); }

std::unique_ptr<Transport> connect_to_generic_netlink() {
    return std::make_unique<KernelSocket>(NETLINK_GENERIC);
}

std::unique_ptr<Transport> connect_to_routing_netlink() {
    return std::make_unique<KernelSocket>(NETLINK_ROUTE);
}

}  // namespace rdmastat::netlink
