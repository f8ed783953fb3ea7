#include "base/saving.h"
#include "commands/fabric/check.h"
#include "commands/fabric/session.h"
#include "commands/families.h"
#include "commands/page_file.h"
#include "output/page/fabric_page.h"

namespace rdmastat::commands {
namespace {

constexpr Parameter<std::string> kPageFile{
    {.value = "FILE.html", .offer = cli::kOfferFiles, .summary = "The page to write."}, parse_page_name};

// As with `output DIR`, a page that cannot be saved does not cost the verdict, but is never an OK.
void write_page(Context& context, const Arguments& arguments) {
    const std::string path = arguments.get(kPageFile).value_or("");
    require_savable(path);
    bool is_saved = false;
    judge_fabric(
        context, arguments,
        [&](const fabric::Evidence& evidence, const CheckSet& checks, const CheckSet& dropped,
            const Verdict& verdict) {
            is_saved = save_page(context, path, [&] {
                return output::fabric_page_text({evidence, checks, dropped, verdict, arguments.get(kFrom)});
            });
        });
    if (!is_saved && context.status() == 0) context.set_status(exit_status_of(Severity::kUnknown));
}

}  // namespace

std::span<const Command> fabric_page_commands() {
    static const std::vector<Slot> slots = [] {
        std::vector<Slot> all = fabric_check_slots();
        all.insert(all.begin(), Slot{&kPageFile, Use::kRequired});
        return all;
    }();
    static const Command commands[] = {
        {{"fabric report", slots, &kFabric, "Do 'fabric check', and write a web page with a map and tables.",
          "fabric report fabric.html all", kEntersFabric, "rdmastat-fabric-check(8)"},
         write_page,
         Answer::kVerdict}};
    return commands;
}

}  // namespace rdmastat::commands
