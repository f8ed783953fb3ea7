#pragma once

#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "model/counter.h"
#include "netlink/message.h"
#include "netlink/transport.h"

// Netlink bytes, built without the code under test, and a kernel that answers with them.
namespace rdmastat::test {

template <class Value>
std::string bytes_of(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string attribute(uint16_t type, const std::string& payload);
std::string text(uint16_t type, const std::string& value);
inline std::string u8(uint16_t type, uint8_t value) { return attribute(type, bytes_of(value)); }
inline std::string u32(uint16_t type, uint32_t value) { return attribute(type, bytes_of(value)); }
std::string counter_table(const Counters& counters);
std::string status_table(const OptionalCounters& counters);
std::string counter_set_entry(uint32_t id, const std::vector<uint32_t>& qps, const Counters& counters,
                              const std::string& more = "");

// Each is a whole datagram. The transport fills in the sequence number.
std::string message(const std::string& attributes, uint16_t flags = 0);
std::string done(int status = 0, uint16_t flags = 0);
std::string refusal(int code, const std::string& explanation = "");
std::string device(uint32_t index, const std::string& name, uint32_t ports = 1);

using Datagrams = std::vector<std::string>;

struct SentRequest {
    uint16_t command;
    bool is_dump;
    std::string bytes;

    netlink::Attributes attributes() const;
    uint32_t number(uint16_t type) const { return attributes().require(type).as<uint32_t>(); }
    bool has(uint16_t type) const { return attributes().find(type).has_value(); }
};

class ScriptedKernel {
public:
    using Script = std::function<Datagrams(const SentRequest&)>;

    // A command without a script is refused with EINVAL, as by a kernel that does not know it.
    void on(uint16_t command, Script script) { scripts_[command] = std::move(script); }
    void on(uint16_t command, const Datagrams& reply);
    void has_devices(const std::vector<std::string>& names, uint32_t ports = 1);

    netlink::Connector connector();
    Datagrams answer(const SentRequest& request);

    std::vector<SentRequest> requests(uint16_t command) const;
    size_t connections() const { return connections_; }

private:
    std::mutex mutex_;
    std::map<uint16_t, Script> scripts_;
    std::vector<SentRequest> requests_;
    size_t connections_ = 0;
};

}  // namespace rdmastat::test
