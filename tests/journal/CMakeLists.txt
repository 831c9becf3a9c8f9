add_executable(journal_test event_file_test.cpp fuzz_journal.cpp journal_test.cpp walker_test.cpp)
target_link_libraries(journal_test PRIVATE rankscope_otf2 GTest::gtest_main rapidcheck)
add_test(NAME journal COMMAND journal_test)
set_tests_properties(journal PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
