#include "health/logs/completion_status.h"

#include <algorithm>
#include <string>

#include "base/text.h"

namespace rdmastat {

// A table's pointers would have to be relocated at the start of every command.
CompletionStatus completion_status(uint8_t number) {
    using enum CompletionStatus::Scope;
    constexpr std::string_view kSoftware =
        "Look at the program and its libraries, and leave the cables alone.";
    constexpr std::string_view kKernelLog =
        "Read this host's kernel log for errors of the adapter or its slot.";
    constexpr std::string_view kReliableDatagram = "It belongs to reliable datagrams, which jobs do not use.";
    switch (number) {
        case 0: return {0, "SUCCESS", "success", kNothing, "The request was carried out.", "Nothing."};
        case 1:
            return {1,
                    "LOC_LEN_ERR",
                    "local length error",
                    kLocal,
                    "A message was longer than its receive buffer, or than the port allows.",
                    kSoftware};
        case 2:
            return {2,
                    "LOC_QP_OP_ERR",
                    "local QP operation error",
                    kLocal,
                    "The adapter found the request at odds with its QP.",
                    kSoftware};
        case 3:
            return {3,      "LOC_EEC_OP_ERR",  "local EE context operation error",
                    kLocal, kReliableDatagram, kSoftware};
        case 4:
            return {4,
                    "LOC_PROT_ERR",
                    "local protection error",
                    kLocal,
                    "The adapter could not use a local buffer: it is not registered, or the way to it is "
                    "barred.",
                    "With GPUDirect, check ACS and the IOMMU on this host. Otherwise look at the program."};
        case 5:
            return {5,
                    "WR_FLUSH_ERR",
                    "Work Request Flushed Error",
                    kFlush,
                    "The QP had already failed or was being closed, so the request was thrown away.",
                    "Look for an earlier error with another status, on any of the job's hosts."};
        case 6:
            return {6,
                    "MW_BIND_ERR",
                    "memory bind operation error",
                    kLocal,
                    "A memory window could not be bound.",
                    kSoftware};
        case 7:
            return {7,
                    "BAD_RESP_ERR",
                    "bad response error",
                    kRefusal,
                    "The peer's answer was not of the kind that the request calls for.",
                    "Compare the firmware and the libraries of both hosts."};
        case 8:
            return {8,
                    "LOC_ACCESS_ERR",
                    "local access error",
                    kLocal,
                    "A peer's write with immediate data was not allowed in the local buffer.",
                    kSoftware};
        case 9:
            return {9,
                    "REM_INV_REQ_ERR",
                    "remote invalid request error",
                    kRefusal,
                    "The peer found the request invalid, such as too long for its buffer.",
                    "Compare the job's settings, the libraries and the MTU of both hosts."};
        case 10:
            return {
                10,
                "REM_ACCESS_ERR",
                "remote access error",
                kRefusal,
                "The peer refused access to its memory, as it does once its process has freed that.",
                "See whether the peer's process was ending. With GPUDirect, check ACS and the IOMMU there."};
        case 11:
            return {11,
                    "REM_OP_ERR",
                    "remote operation error",
                    kRefusal,
                    "The peer could not carry the request out, for an error of its own.",
                    "Read the peer's log for its own error, and its kernel log."};
        case 12:
            return {
                12,
                "RETRY_EXC_ERR",
                "transport retry counter exceeded",
                kSilence,
                "The peer did not answer, however often the packet was sent again. With NCCL's defaults "
                "that takes about 30 s. mlx5 adds the vendor error 129 (0x81). The host that says so is "
                "often only a victim: the peer's process, host or link has died, or the way there is lost.",
                "'rdmastat report log FILE' finds the end that the earliest errors share. If it comes at a "
                "job's start on RoCE, check the GID index, the routes and the MTU."};
        case 13:
            return {13,
                    "RNR_RETRY_EXC_ERR",
                    "RNR retry counter exceeded",
                    kRefusal,
                    "The peer answered, but had no receive buffer ready, time after time.",
                    "See whether the peer's process is stuck or overloaded, and leave the cables alone."};
        case 14:
            return {14,     "LOC_RDD_VIOL_ERR", "local RDD violation error",
                    kLocal, kReliableDatagram,  kSoftware};
        case 15:
            return {15,       "REM_INV_RD_REQ_ERR", "remote invalid RD request",
                    kRefusal, kReliableDatagram,    kSoftware};
        case 16:
            return {16,
                    "REM_ABORT_ERR",
                    "aborted error",
                    kRefusal,
                    "The peer broke the operation off.",
                    "Read the peer's log for its own error."};
        case 17:
            return {17, "INV_EECN_ERR", "invalid EE context number", kLocal, kReliableDatagram, kSoftware};
        case 18:
            return {18,     "INV_EEC_STATE_ERR", "invalid EE context state",
                    kLocal, kReliableDatagram,   kSoftware};
        case 19: return {19, "FATAL_ERR", "fatal error", kLocal, "The adapter has failed.", kKernelLog};
        case 20:
            return {20,       "RESP_TIMEOUT_ERR",          "response timeout error",
                    kSilence, "No response came in time.", "Check the peer and its link."};
        case 22: return {22, "TM_ERR", "TM error", kLocal, "The adapter's tag matching failed.", kSoftware};
        case 23:
            return {23,
                    "TM_RNDV_INCOMPLETE",
                    "TM software rendezvous",
                    kNothing,
                    "The adapter has matched a tag, and leaves the transfer to the software.",
                    "Nothing."};
        default:
            return {kGeneralError,
                    "GENERAL_ERR",
                    "general error",
                    kLocal,
                    "An error that has no status of its own.",
                    kKernelLog};
    }
}

std::optional<CompletionStatus> completion_status_named(std::string_view typed) {
    const std::string lower = lower_case(trim(typed));
    std::string_view word = lower;
    for (const std::string_view start : {"status", "error", "ibv_wc_", "ib_wc_"}) {
        if (word.starts_with(start)) word = trim(word.substr(start.size()), " =,");
    }
    word = word.substr(0, word.find('('));
    for (uint8_t number = 0; number < kCompletionStatuses; ++number) {
        const CompletionStatus status = completion_status(number);
        if (to_number<uint8_t>(word) == number || equal_ignoring_case(word, status.name) ||
            equal_ignoring_case(word, status.text))
            return status;
    }
    return std::nullopt;
}

}  // namespace rdmastat
