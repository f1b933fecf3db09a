# Headers under this folder are included by their path from here: "bench/workload.hpp".
add_subdirectory(bench)
add_subdirectory(jvm)
add_subdirectory(soak)
add_subdirectory(cli)
if(POOLPROOF_TESTS)
  add_subdirectory(properties)
endif()
