poolproof_test(properties_test
  SOURCES parts_test.cpp round_trip_test.cpp service_test.cpp state_machine_test.cpp seed.cpp
  LIBRARIES poolproof_invent poolproof_report rapidcheck)
target_include_directories(properties_test PRIVATE ..)

poolproof_test(properties_deep
  SOURCES extras/compose_test.cpp extras/relay_test.cpp extras/scheduled_test.cpp
    extras/trip_test.cpp extras/wait_test.cpp seed.cpp
  LIBRARIES poolproof::pool poolproof_support rapidcheck)
target_include_directories(properties_deep PRIVATE .. ${PROJECT_SOURCE_DIR}/models)
target_compile_definitions(properties_deep PRIVATE
  SOURCE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/extras")
