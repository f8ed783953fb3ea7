#include "netlink/channel.h"

#include <linux/netlink.h>

#include <algorithm>

namespace rdmastat::netlink {
namespace {

constexpr size_t kSmallBuffer = 8192;  // NLMSG_GOODSIZE never exceeds this, at any page size.
constexpr size_t kLargeBuffer = 32768;

template <class Header>
Header leading(Bytes bytes) {
    if (bytes.size() < sizeof(Header)) throw_malformed("a status message is truncated");
    return Attribute{0, bytes.first(sizeof(Header))}.as<Header>();
}

// NLMSG_ERROR and NLMSG_DONE both start with a status, and may end with an extended ack.
void throw_if_refused(uint16_t type, uint16_t flags, Bytes payload) {
    constexpr int kLargestErrno = 4095;
    const int status = leading<int>(payload);
    if (status >= 0) return;
    if (status < -kLargestErrno) throw_malformed("an error code is out of range");

    size_t ack_offset = sizeof status;
    if (type == NLMSG_ERROR) {
        const size_t echoed =
            (flags & NLM_F_CAPPED) != 0 ? sizeof(nlmsghdr) : leading<nlmsgerr>(payload).msg.nlmsg_len;
        ack_offset += NLMSG_ALIGN(echoed);
    }
    std::string explanation;
    if ((flags & NLM_F_ACK_TLVS) != 0 && ack_offset < payload.size()) {
        explanation =
            Attributes(payload.subspan(ack_offset)).get<std::string>(NLMSGERR_ATTR_MSG).value_or("");
    }
    throw Refusal(-status, explanation);
}

}  // namespace

Refusal::Refusal(int code, const std::string& explanation)
    : SystemError(explanation.empty() ? "the kernel refused" : "the kernel refused (" + explanation + ")",
                  code) {}

Attributes Channel::ask(Request request) {
    // Every request that we make has a reply or an error, so an ack would only cost a second message.
    send(request, NLM_F_REQUEST, Messages::kSmall);
    const Message reply = receive();
    reply_is_unfinished_ = false;
    if (reply.type == NLMSG_ERROR) throw_if_refused(reply.type, reply.flags, reply.payload);
    if (reply.type < NLMSG_MIN_TYPE || reply.payload.size() < request.family_header_size())
        throw_malformed("it holds no data");
    return Attributes(reply.payload.subspan(request.family_header_size()));
}

Channel::DumpEnd Channel::dump(Request request, Messages size, const std::function<Next(Attributes)>& visit) {
    send(request, NLM_F_REQUEST | NLM_F_DUMP, size);
    DumpEnd end = DumpEnd::kComplete;
    for (;;) {
        const Message message = receive();
        if ((message.flags & NLM_F_DUMP_INTR) != 0) end = DumpEnd::kInterrupted;
        if (message.type == NLMSG_DONE || message.type == NLMSG_ERROR) {
            reply_is_unfinished_ = false;
            throw_if_refused(message.type, message.flags, message.payload);
            return end;
        }
        if (message.type == NLMSG_OVERRUN) throw Error("part of the kernel's reply was lost");
        if (visit(Attributes(message.payload)) == Next::kAbandon) return DumpEnd::kAbandoned;
    }
}

void Channel::send(Request& request, uint16_t flags, Messages size) {
    // A socket with an unfinished dump refuses the next one, and only closing it ends the dump.
    if (!transport_ || reply_is_unfinished_) transport_ = connector_();
    reply_is_unfinished_ = true;
    unread_ = {};
    // The buffer never shrinks, because the kernel remembers the largest one that it has seen.
    buffer_.resize(std::max(buffer_.size(), size == Messages::kLarge ? kLargeBuffer : kSmallBuffer));
    transport_->send(request.seal(flags, ++sequence_));
}

Channel::Message Channel::receive() {
    for (;;) {
        if (unread_.empty()) unread_ = Bytes(buffer_).first(transport_->receive(buffer_));
        const auto* header = reinterpret_cast<const nlmsghdr*>(unread_.data());
        if (unread_.size() < sizeof *header || header->nlmsg_len < sizeof *header ||
            header->nlmsg_len > unread_.size()) {
            throw_malformed("a message is truncated");
        }
        const Bytes payload = unread_.first(header->nlmsg_len).subspan(sizeof *header);
        unread_ = unread_.subspan(std::min<size_t>(NLMSG_ALIGN(header->nlmsg_len), unread_.size()));
        if (header->nlmsg_seq == sequence_ && header->nlmsg_type != NLMSG_NOOP) {
            return {header->nlmsg_type, header->nlmsg_flags, payload};
        }
    }
}

}  // namespace rdmastat::netlink
