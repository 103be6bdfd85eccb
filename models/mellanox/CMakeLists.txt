target_sources(hcasim_models PRIVATE
  codes.cc
  mlx_headers.cc
  segment_reader.cc
)
