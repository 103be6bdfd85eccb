hcasim_tests(load scenarios
  bad_input_test.cc
  cards_test.cc
  groups_test.cc
  room_test.cc
  settings_test.cc
  text_test.cc
)
