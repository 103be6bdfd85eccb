#include "tools/calibrate/calibrate.h"
#include "tools/main/common_options.h"
#include "tools/main/subcommands.h"

namespace hcasim::tools {

void add_calibrate(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<CalibrateArguments>();
  CLI::App* calibrate = app.add_subcommand("calibrate", "Fit a preset to perftest's output");
  calibrate
      ->add_option("file", arguments->inputs,
                   "What perftest or hcasim-key-costs printed; - for standard input")
      ->type_name("FILE")
      ->required();
  calibrate->add_option("--device", arguments->device, "The card, or a preset file to start from")
      ->type_name("NAME")
      ->required();
  calibrate->add_option("--out", arguments->out, "The preset file to write (default: only report)")
      ->type_name("PRESET");
  calibrate->add_option("--link", arguments->link, "Such as qdr (default: inferred)")
      ->type_name("LINK");
  calibrate->add_option("--pcie", arguments->slot, "Such as gen2x8 (default: inferred)")
      ->type_name("SLOT");
  calibrate->add_option("--topology", arguments->topology, "switch (default) or direct")
      ->type_name("NAME");
  add_jobs_option(*calibrate, arguments->jobs, "Rows");
  calibrate->footer("Example: hcasim calibrate *.log --device connectx3 --out my_card.yaml");
  on_choice(*calibrate, action, calibrate_command, arguments);
}

}  // namespace hcasim::tools
