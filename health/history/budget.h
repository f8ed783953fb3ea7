#pragma once

#include <atomic>
#include <stdexcept>

namespace rdmastat::history {

// What all hosts together may have a report keep in memory. A small file can unpack to any number of ports,
// counters and jobs.
class Budget {
public:
    static constexpr size_t kMostBytes = 512 << 20;

    // It is no Error, which would be taken for the fault of one file.
    struct Exceeded : std::exception {};

    explicit Budget(size_t spent = 0, size_t most_bytes = kMostBytes)
        : most_bytes_(most_bytes), bytes_(spent) {}

    size_t spent() const { return bytes_; }
    size_t most_bytes() const { return most_bytes_; }

    // One host's part of it.
    class Account {
    public:
        explicit Account(Budget& budget) : budget_(budget) {}
        Account(const Account&) = delete;
        ~Account() { budget_.bytes_ -= borrowed_; }

        void spend(size_t bytes) {
            if ((budget_.bytes_ += bytes) > budget_.most_bytes_) throw Exceeded();
        }

        // Until the host has been read.
        void borrow(size_t bytes) {
            borrowed_ += bytes;
            spend(bytes);
        }

    private:
        Budget& budget_;
        size_t borrowed_ = 0;
    };

private:
    size_t most_bytes_;
    std::atomic<size_t> bytes_;
};

}  // namespace rdmastat::history
