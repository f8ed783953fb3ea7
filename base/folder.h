#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/file.h"
#include "base/text.h"

namespace rdmastat {

// An open folder of sysfs or procfs. It stays the same folder through a rename, and spares each file a long
// path walk. One that could not be opened is false, and empty.
class Folder {
public:
    // Opening a sysfs file costs several times what reading it does. One that is kept open does not hold up
    // the removal of its device.
    enum class Files { kClosedAfterUse, kKeptOpen };

    explicit Folder(const std::string& path, Files files = Files::kClosedAfterUse);
    Folder(const Folder& parent, const std::string& path);

    explicit operator bool() const { return static_cast<bool>(descriptor_); }

    // Why it could not be opened.
    int error() const { return error_; }

    // In natural order.
    std::vector<std::string> names() const;

    bool has(const std::string& path) const;
    std::optional<uint64_t> inode_of_folder(const std::string& path) const;
    std::optional<std::string> read(const std::string& path) const;

    // Trimmed, and absent if it is empty.
    std::optional<std::string> text(const std::string& path) const;

    // Decimal or hexadecimal.
    template <std::unsigned_integral Number = uint32_t>
    std::optional<Number> number(const std::string& path) const {
        return to_decimal_or_hex<Number>(text(path).value_or(""));
    }

private:
    Folder(int parent, const std::string& path, Files files);

    Descriptor descriptor_;
    int error_;
    Files files_;
    mutable std::unordered_map<std::string, Descriptor> kept_;
};

}  // namespace rdmastat
