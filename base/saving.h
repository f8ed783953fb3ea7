#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace rdmastat {

// Replaces a file so that a reader sees all of the old text or all of the new. Links are followed, and the
// owner, permissions and extended attributes stay. A file that a new one cannot stand in for, such as a bind
// mount, is overwritten in place. A pipe, a device and a file that we were given open, as /dev/stdout is, are
// written on. It refuses a file that is among the Inputs.
void save_file(const std::string& path, std::string_view text);

// The same for a text that is too long to hold. The function hands all of its pieces to the one that it is
// given.
using TextInPieces = std::function<void(const std::function<void(std::string_view)>&)>;
void save_file(const std::string& path, const TextInPieces& text);

// Throws what save_file() would for a wrong path, before long work makes the text precious.
void require_savable(const std::string& path);

// Only the refusal of one of the Inputs.
void require_unread(const std::string& path);

// Unless it is there. Throws if files cannot be saved in it.
void make_folder(const std::string& path);

}  // namespace rdmastat
