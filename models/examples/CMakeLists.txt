poolproof_test(simple_pool_test SOURCES simple_pool_test.cpp LIBRARIES poolproof::catalog)

# own_class/ is a project of its own, which ci/own-class builds. This gives the linter its flags.
add_library(own_class OBJECT EXCLUDE_FROM_ALL own_class/counter_test.cpp own_class/gate_test.cpp
  own_class/main.cpp)
target_link_libraries(own_class PRIVATE poolproof::checker GTest::gtest)
poolproof_settings(own_class UNITY)
