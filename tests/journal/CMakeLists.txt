add_library(fuzz_journal_target OBJECT fuzz_journal.cpp)
target_link_libraries(fuzz_journal_target PUBLIC rankscope_otf2)

add_executable(journal_test event_file_test.cpp journal_test.cpp walker_test.cpp)
target_link_libraries(journal_test PRIVATE fuzz_journal_target GTest::gtest_main rapidcheck)
add_test(NAME journal COMMAND journal_test)
set_tests_properties(journal PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)

if(RANKSCOPE_SANITIZE MATCHES fuzzer)
  add_executable(fuzz_journal)
  target_link_libraries(fuzz_journal PRIVATE fuzz_journal_target -fsanitize=fuzzer)
endif()
