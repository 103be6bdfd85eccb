hcasim_tests(schema schema
  grammar_test.cc
  sites.cc
  validator.cc
  validator_test.cc
)
