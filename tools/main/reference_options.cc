#include "tools/command/devices.h"
#include "tools/command/reference.h"
#include "tools/installation/shipped.h"
#include "tools/main/common_options.h"
#include "tools/main/subcommands.h"

namespace hcasim::tools {

void add_explain(CLI::App& app, Action& action) {
  const auto rule = std::make_shared<std::optional<std::string>>();
  CLI::App* explain = app.add_subcommand("explain", "Say what it is to break a checker's rule");
  explain->add_option("rule", *rule, "Only this rule")->type_name("RULE");
  on_choice(*explain, action, explain_command, rule);
}

void add_decode(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<DecodeArguments>();
  CLI::App* decode = app.add_subcommand("decode", "Show the fields of a WQE or CQE");
  decode->add_option("--device", arguments->device, "The card")->type_name("NAME")->required();
  decode->add_option("--service", arguments->service, "Of a send WQE: rc (default), uc or ud")
      ->type_name("NAME");
  decode
      ->add_option("--words", arguments->words,
                   "Byte order of each group: be or le (default: le only after 0x)")
      ->type_name("ORDER");
  decode->add_option("kind", arguments->kind, "send, recv, srq or cqe")
      ->type_name("KIND")
      ->required();
  decode->add_option("hex", arguments->hex, "The dump (default: standard input)")->type_name("HEX");
  on_choice(*decode, action, decode_command, arguments);
}

void add_scenarios(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<ScenariosArguments>();
  CLI::App* list =
      app.add_subcommand("scenarios", "List the shipped scenarios, and where they are");
  CLI::Option* name =
      list->add_option("name", arguments->name, "Print only this one's path")->type_name("NAME");
  list->add_flag("--dir", arguments->folder_only, "Print only their folder")->excludes(name);
  list->footer("Example: cp \"$(hcasim scenarios basics)\" mine.yaml");
  on_choice(*list, action, scenarios_command, arguments);
}

void add_devices(CLI::App& app, Action& action) {
  const auto name = std::make_shared<std::optional<std::string>>();
  CLI::App* devices =
      app.add_subcommand("devices", "List the devices' parameters, and where each comes from");
  devices->add_option("name", *name, "Only this device, or preset file")->type_name("NAME");
  on_choice(*devices, action, devices_command, name);
}

}  // namespace hcasim::tools
