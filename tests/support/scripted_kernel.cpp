#include "tests/support/scripted_kernel.h"

#include <algorithm>
#include <cstring>
#include <deque>

namespace rdmastat::test {
namespace {

std::string with_header(uint16_t type, uint16_t flags, const std::string& payload) {
    return bytes_of(nlmsghdr{static_cast<uint32_t>(sizeof(nlmsghdr) + payload.size()), type, flags, 0, 0}) +
           payload;
}

class ScriptedTransport final : public netlink::Transport {
public:
    explicit ScriptedTransport(ScriptedKernel& kernel) : kernel_(kernel) {}

    void send(std::span<const std::byte> datagram) override {
        nlmsghdr header{};
        std::memcpy(&header, datagram.data(), sizeof header);
        const SentRequest request{static_cast<uint16_t>(RDMA_NL_GET_OP(header.nlmsg_type)),
                                  (header.nlmsg_flags & NLM_F_DUMP) != 0,
                                  std::string(reinterpret_cast<const char*>(datagram.data()), datagram.size())
                                      .substr(sizeof header)};
        constexpr size_t kSequenceOffset = offsetof(nlmsghdr, nlmsg_seq);
        for (std::string reply : kernel_.answer(request)) {
            if (reply.size() >= sizeof header && reply.substr(kSequenceOffset, 4) == bytes_of(0U)) {
                reply.replace(kSequenceOffset, 4, bytes_of(header.nlmsg_seq));
            }
            waiting_.push_back(reply);
        }
    }

    size_t receive(std::span<std::byte> buffer) override {
        if (waiting_.empty()) throw SystemError("the script has no more datagrams", EDEADLK);
        const std::string datagram = waiting_.front();
        waiting_.pop_front();
        if (datagram.size() > buffer.size()) throw SystemError("cannot receive", EMSGSIZE);
        std::memcpy(buffer.data(), datagram.data(), datagram.size());
        return datagram.size();
    }

private:
    ScriptedKernel& kernel_;
    std::deque<std::string> waiting_;
};

}  // namespace

std::string attribute(uint16_t type, const std::string& payload) {
    std::string bytes =
        bytes_of(nlattr{static_cast<uint16_t>(sizeof(nlattr) + payload.size()), type}) + payload;
    bytes.resize(NLMSG_ALIGN(bytes.size()));
    return bytes;
}

std::string text(uint16_t type, const std::string& value) { return attribute(type, value + '\0'); }

std::string counter_table(const Counters& counters) {
    std::string entries;
    for (const Counter& counter : counters) {
        entries +=
            attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY | NLA_F_NESTED,
                      text(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, counter.name) +
                          attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE, bytes_of(counter.value)));
    }
    return attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS | NLA_F_NESTED, entries);
}

std::string status_table(const OptionalCounters& counters) {
    std::string entries;
    for (const OptionalCounter& counter : counters) {
        entries += attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY,
                             text(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, counter.name) +
                                 u32(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX, counter.index) +
                                 u8(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_DYNAMIC, counter.enabled ? 1 : 0));
    }
    return attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, entries);
}

std::string counter_set_entry(uint32_t id, const std::vector<uint32_t>& qps, const Counters& counters,
                              const std::string& more) {
    std::string qp_entries;
    for (const uint32_t qp : qps)
        qp_entries += attribute(RDMA_NLDEV_ATTR_RES_QP_ENTRY, u32(RDMA_NLDEV_ATTR_RES_LQPN, qp));
    return attribute(RDMA_NLDEV_ATTR_STAT_COUNTER_ENTRY, u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID, id) + more +
                                                             attribute(RDMA_NLDEV_ATTR_RES_QP, qp_entries) +
                                                             counter_table(counters));
}

std::string message(const std::string& attributes, uint16_t flags) {
    return with_header(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, 1), flags, attributes);
}

std::string done(int status, uint16_t flags) { return with_header(NLMSG_DONE, flags, bytes_of(status)); }

std::string refusal(int code, const std::string& explanation) {
    const std::string echoed_request = message(u32(RDMA_NLDEV_ATTR_DEV_INDEX, 0));
    if (explanation.empty()) return with_header(NLMSG_ERROR, 0, bytes_of(-code) + echoed_request);
    return with_header(NLMSG_ERROR, NLM_F_ACK_TLVS,
                       bytes_of(-code) + echoed_request + text(NLMSGERR_ATTR_MSG, explanation));
}

std::string device(uint32_t index, const std::string& name, uint32_t ports) {
    return message(u32(RDMA_NLDEV_ATTR_DEV_INDEX, index) + text(RDMA_NLDEV_ATTR_DEV_NAME, name) +
                   u32(RDMA_NLDEV_ATTR_PORT_INDEX, ports));
}

netlink::Attributes SentRequest::attributes() const {
    return netlink::Attributes(std::as_bytes(std::span(bytes)));
}

void ScriptedKernel::on(uint16_t command, const Datagrams& reply) {
    on(command, [reply](const SentRequest&) { return reply; });
}

void ScriptedKernel::has_devices(const std::vector<std::string>& names, uint32_t ports) {
    Datagrams reply;
    for (const std::string& name : names)
        reply.push_back(device(static_cast<uint32_t>(reply.size()), name, ports));
    reply.push_back(done());
    on(RDMA_NLDEV_CMD_GET, reply);
}

netlink::Connector ScriptedKernel::connector() {
    return [this] {
        const std::lock_guard lock(mutex_);
        ++connections_;
        return std::make_unique<ScriptedTransport>(*this);
    };
}

Datagrams ScriptedKernel::answer(const SentRequest& request) {
    {
        const std::lock_guard lock(mutex_);
        requests_.push_back(request);
    }
    const auto script = scripts_.find(request.command);
    return script == scripts_.end() ? Datagrams{refusal(EINVAL)} : script->second(request);
}

std::vector<SentRequest> ScriptedKernel::requests(uint16_t command) const {
    std::vector<SentRequest> found;
    std::ranges::copy_if(requests_, std::back_inserter(found),
                         [&](const SentRequest& request) { return request.command == command; });
    return found;
}

}  // namespace rdmastat::test
