# own_class/ is a project of its own, which ci/own-class builds.
poolproof_test(simple_pool_test SOURCES simple_pool_test.cpp LIBRARIES poolproof::catalog)
