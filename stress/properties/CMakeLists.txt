poolproof_test(properties_test
  SOURCES parts_test.cpp round_trip_test.cpp service_test.cpp state_machine_test.cpp seed.cpp
  LIBRARIES poolproof_invent poolproof_report rapidcheck)
target_include_directories(properties_test PRIVATE ..)
