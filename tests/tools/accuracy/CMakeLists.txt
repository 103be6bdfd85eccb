hcasim_tests(accuracy accuracy accuracy_test.cc)

add_test(NAME "accuracy: no error has grown, and the page is up to date" COMMAND accuracy --check
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties("accuracy: no error has grown, and the page is up to date"
                     PROPERTIES LABELS "accuracy;slow")
