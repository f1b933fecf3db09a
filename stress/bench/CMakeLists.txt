find_package(benchmark REQUIRED)
find_package(Boost REQUIRED)
find_package(TBB REQUIRED)

# The C++ pools, all with the optimisation of a Release build.
add_library(poolproof_bench_pools STATIC library_peers.cpp own_pool.cpp)
target_include_directories(poolproof_bench_pools PUBLIC ..)
target_link_libraries(poolproof_bench_pools PRIVATE poolproof::pool Boost::headers TBB::tbb)
poolproof_settings(poolproof_bench_pools)
target_compile_options(poolproof_bench_pools PRIVATE -O3 -DNDEBUG)

# Debian has no Taskflow. `ci/deep bench` takes it from conda-forge, and sets Taskflow_DIR.
find_package(Taskflow QUIET)
if(Taskflow_FOUND)
  target_link_libraries(poolproof_bench_pools PRIVATE Taskflow::Taskflow)
  target_compile_definitions(poolproof_bench_pools PUBLIC POOLPROOF_TASKFLOW)
endif()

add_library(poolproof_bench STATIC bench.cpp machine.cpp)
target_link_libraries(poolproof_bench
  PUBLIC poolproof_bench_pools poolproof_report PRIVATE benchmark::benchmark)
poolproof_settings(poolproof_bench UNITY)

# The program finds this in the same place beside it, whether it is installed or not.
configure_file(JdkPeer.java ${PROJECT_BINARY_DIR}/share/poolproof/JdkPeer.java COPYONLY)

# CTest ignores the exit status of a test that has a pattern, so the status is printed and matched.
function(poolproof_bench_test name pattern status)
  add_test(NAME Bench.${name} COMMAND sh -c [["$@" 2>&1; echo "exit status $?"]] sh ${ARGN})
  set_tests_properties(Bench.${name} PROPERTIES TIMEOUT 600
    PASS_REGULAR_EXPRESSION "${pattern}.*exit status ${status}\n$")
endfunction()

if(POOLPROOF_TESTS)
  set(bench $<TARGET_FILE:pool-stress> bench)
  poolproof_bench_test(MeasuresEveryPeer
    "loaded.*one-cpu.*[0-9] x jdk, [0-9.]+ x asio, [0-9.]+ x tbb.*All as expected"
    0 ${bench} --rounds 1 --tasks 1000 --retirements 100)
  poolproof_bench_test(SaysThatJavaIsMissing "needs a JDK" 2 env PATH=/nonexistent ${bench} --peer jdk)
  poolproof_bench_test(IsUndecidedWithNoTime UNDECIDED 3 ${bench} --peer asio --time-limit 0.000001)
endif()
