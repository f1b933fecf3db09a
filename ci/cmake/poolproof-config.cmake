# find_package(poolproof) gives poolproof::pool, and the checker's targets if they were installed.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/poolproof-pool.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/poolproof-checker.cmake OPTIONAL)
