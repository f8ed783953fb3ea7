#include "output/page/page.h"

#include <map>

#include "base/text.h"
#include "output/page/sources.h"

namespace rdmastat::output {
namespace {

std::string html_text(std::string_view text) {
    std::string html;
    for (const char c : text) html += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
    return html;
}

// In one pass, so that nothing which is put in is taken for a {{name}}.
std::string filled(std::string_view form, const std::map<std::string_view, std::string_view>& parts) {
    std::string text;
    for (size_t open = form.find("{{"); open != std::string_view::npos; open = form.find("{{")) {
        const size_t close = form.find("}}", open);
        append(text, form.substr(0, open), parts.at(form.substr(open + 2, close - open - 2)));
        form.remove_prefix(close + 2);
    }
    return text += form;
}

}  // namespace

// Inside a script element only "<" can end it, and in JSON that occurs only in strings.
std::string script_safe(std::string_view json) {
    std::string safe;
    for (const char c : json) {
        if (c == '<') {
            safe += "\\u003c";
        } else {
            safe += c;
        }
    }
    return safe;
}

std::string page_of(std::string_view plain, std::string_view facts) {
    const std::string text = html_text(plain);
    const std::string script = cat(kCommonScript, kFabricScript, kIncidentScript);
    return filled(kPageHtml, {{"style", kPageStyle}, {"plain", text}, {"data", facts}, {"script", script}});
}

}  // namespace rdmastat::output
