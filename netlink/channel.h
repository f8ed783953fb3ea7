#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "netlink/message.h"
#include "netlink/transport.h"

namespace rdmastat::netlink {

// The kernel's answer to a request was an error code, perhaps with an extended ack.
class Refusal : public SystemError {
public:
    Refusal(int code, const std::string& explanation);
};

// Requests and their replies on one socket, which is opened on first use. For one thread at a time.
class Channel {
public:
    // The kernel makes a dump's messages as large as the reader's buffer, up to 32 KiB. Devices come one to a
    // message whatever its size, so a large buffer is only wasted on them.
    enum class Messages { kSmall, kLarge };
    enum class Next { kContinue, kAbandon };
    enum class DumpEnd { kComplete, kInterrupted, kAbandoned };

    explicit Channel(Connector connector) : connector_(std::move(connector)) {}

    const Connector& connector() const { return connector_; }

    // The view lasts until the next request.
    Attributes ask(Request request);

    DumpEnd dump(Request request, Messages size, const std::function<Next(Attributes)>& visit);

private:
    struct Message {
        uint16_t type;
        uint16_t flags;
        Bytes payload;
    };

    void send(Request& request, uint16_t flags, Messages size);
    Message receive();

    Connector connector_;
    std::unique_ptr<Transport> transport_;
    std::vector<std::byte> buffer_;
    Bytes unread_;
    uint32_t sequence_ = 0;
    bool reply_is_unfinished_ = false;
};

}  // namespace rdmastat::netlink
