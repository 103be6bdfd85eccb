target_sources(hcasim_models PRIVATE
  capabilities.cc
  card.cc
  doorbells.cc
  firmware/command_set.cc
  firmware/firmware.cc
  firmware/key_commands.cc
  firmware/qp_commands.cc
  firmware/qp_context.cc
  firmware/queue_commands.cc
  firmware/system_commands.cc
  formats.cc
  icm.cc
  key_codec.cc
  layouts/codes.cc
  mlx_headers.cc
  wqe_decoder.cc
)
