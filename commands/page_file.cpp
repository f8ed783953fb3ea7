#include "commands/page_file.h"

#include "base/process/last_words.h"
#include "base/saving.h"
#include "base/text.h"

namespace rdmastat::commands {

// Or `fabric report dump.net` would write over the dump that it was meant to read.
std::string parse_page_name(std::string_view text) {
    const std::string name = lower_case(text);
    if (!name.ends_with(".html") && !name.ends_with(".htm"))
        throw Error(cat("unexpected word ", quote(text),
                        "; expected the page to write, whose name ends in .html, or see help"));
    return std::string(text);
}

bool save_page(Context& context, const std::string& path, const std::function<std::string()>& make_text) {
    try {
        save_file(path, make_text());
        return true;
    } catch (const std::exception& error) {
        context.report(message_of(error));
        return false;
    }
}

}  // namespace rdmastat::commands
