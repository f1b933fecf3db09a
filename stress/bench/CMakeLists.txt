find_package(benchmark REQUIRED)
find_package(Boost REQUIRED)
find_package(TBB REQUIRED)

# The three C++ pools, all with the optimisation of a Release build.
add_library(poolproof_bench_pools STATIC library_peers.cpp own_pool.cpp)
target_include_directories(poolproof_bench_pools PUBLIC ..)
target_link_libraries(poolproof_bench_pools PRIVATE poolproof::pool Boost::headers TBB::tbb)
poolproof_settings(poolproof_bench_pools)
target_compile_options(poolproof_bench_pools PRIVATE -O3 -DNDEBUG)

add_library(poolproof_bench STATIC bench.cpp jdk_peer.cpp rounds.cpp)
target_link_libraries(poolproof_bench
  PUBLIC poolproof_bench_pools poolproof_report PRIVATE benchmark::benchmark)
poolproof_settings(poolproof_bench UNITY)

# The program finds this in the same place beside it, whether it is installed or not.
configure_file(JdkPeer.java ${PROJECT_BINARY_DIR}/share/poolproof/JdkPeer.java COPYONLY)

if(POOLPROOF_TESTS)
  add_test(NAME Bench.MeasuresEveryPeer
    COMMAND pool-stress bench --rounds 1 --tasks 2000 --retirements 100)
  set_tests_properties(Bench.MeasuresEveryPeer PROPERTIES TIMEOUT 600
    PASS_REGULAR_EXPRESSION "[0-9] x jdk, [0-9.]+ x asio, [0-9.]+ x tbb.*All as expected")
  add_test(NAME Bench.SaysThatJavaIsMissing
    COMMAND ${CMAKE_COMMAND} -E env PATH=/nonexistent $<TARGET_FILE:pool-stress> bench --peer jdk)
  set_tests_properties(Bench.SaysThatJavaIsMissing PROPERTIES
    PASS_REGULAR_EXPRESSION "needs a JDK")
  add_test(NAME Bench.IsUndecidedWithNoTime
    COMMAND pool-stress bench --peer asio --time-limit 0.000001)
  set_tests_properties(Bench.IsUndecidedWithNoTime PROPERTIES PASS_REGULAR_EXPRESSION "UNDECIDED")
endif()
