#pragma once

#include <string>
#include <string_view>

namespace rdmastat {

// Replaces a file so that a reader sees all of the old text or all of the new. A symbolic link is followed,
// and a pipe or device is simply written to.
void save_file(const std::string& path, std::string_view text);

// Throws what save_file() would for a wrong path, before long work makes the text precious.
void require_savable(const std::string& path);

// Unless it is there. Throws if files cannot be saved in it.
void make_folder(const std::string& path);

}  // namespace rdmastat
