#include "files/ibdiagnet/folder.h"

#include <algorithm>
#include <cerrno>
#include <vector>

#include "base/error.h"
#include "base/folder.h"
#include "base/text.h"

namespace rdmastat::files {
namespace {

// The one with that ending, gzipped or not. ibdiagnet's own name goes before those of copies.
std::optional<std::string> name_ending_in(std::string_view ending, const std::vector<std::string>& names,
                                          const std::string& path) {
    std::vector<std::string> fitting;
    for (const std::string& name : names) {
        const std::string plain = lower_case(name.substr(0, name.size() - (name.ends_with(".gz") ? 3 : 0)));
        if (plain == cat("ibdiagnet2", ending)) return name;
        // macOS puts a ._NAME beside each file of an archive.
        if (plain.ends_with(ending) && !name.starts_with('.')) fitting.push_back(name);
    }
    if (fitting.size() > 1)
        throw Error(cat(path, " holds the files of several runs, ", some_of(fitting),
                        "; name one, or give each a folder"));
    return fitting.empty() ? std::nullopt : std::optional(fitting.front());
}

}  // namespace

std::optional<FolderPaths> paths_in_folder(const std::string& path) {
    const Folder folder(path);
    if (path == "-" || (!folder && folder.error() != EACCES)) return std::nullopt;
    if (!folder) throw SystemError("cannot open " + path, folder.error());
    const std::vector<std::string> names = folder.names();
    const std::string stem = path.ends_with('/') ? path : path + '/';
    for (const char* ending : {".db_csv", ".net_dump", ".lst", ".ibnetdiscover"}) {
        const std::optional<std::string> name = name_ending_in(ending, names, path);
        if (!name) continue;
        const std::optional<std::string> cables = name_ending_in(".cables", names, path);
        return FolderPaths{stem + *name, cables ? std::optional(stem + *cables) : std::nullopt};
    }
    const auto inner = std::ranges::find_if(
        names, [&](const std::string& name) { return folder.has(name + "/ibdiagnet2.db_csv"); });
    throw Error(cat(path, " is a folder without ibdiagnet2.db_csv, .net_dump, .lst or .ibnetdiscover",
                    inner != names.end() ? cat("; try ", stem, *inner) : ""));
}

}  // namespace rdmastat::files
