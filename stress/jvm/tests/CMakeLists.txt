poolproof_test(jvm_test SOURCES jvm_test.cpp LIBRARIES poolproof_jvm)

add_test(NAME Jvm.AgreesWithTheRealPools
  COMMAND pool-stress jvm --scripts 200 --races 100 submitted-drift shutdown-backout
    evict-after-shutdown false-rejection)
set_tests_properties(Jvm.AgreesWithTheRealPools PROPERTIES TIMEOUT 600)

add_test(NAME Jvm.NamesTheMissingJdk
  COMMAND ${CMAKE_COMMAND} -E env PATH=/nonexistent $<TARGET_FILE:pool-stress> jvm --tomcat /)
set_tests_properties(Jvm.NamesTheMissingJdk PROPERTIES
  PASS_REGULAR_EXPRESSION "install the Debian package openjdk-17-jdk-headless")

# plant(NAME HEADER OLD NEW): the comparison, over a copy of one of the pool's headers in which OLD
# has become NEW. Its own stepwise.cpp takes the place of the library's. ci/deep runs these.
add_custom_target(jvm_planted)
function(plant name header old new)
  set(original ${PROJECT_SOURCE_DIR}/core/include/poolproof/detail/${header})
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/${name}/poolproof/detail/${header})
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name}/poolproof/detail)
  add_custom_command(OUTPUT ${copy} DEPENDS ${original} VERBATIM
    COMMAND grep --fixed-strings ${old} ${original}
    COMMAND sed "s/${old}/${new}/" ${original} > ${copy})
  add_executable(planted-${name} EXCLUDE_FROM_ALL ../stepwise.cpp ${copy})
  target_include_directories(planted-${name} BEFORE PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name})
  target_link_libraries(planted-${name} PRIVATE poolproof_jvm_main)
  poolproof_settings(planted-${name})
  set_target_properties(planted-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(jvm_planted planted-${name})
endfunction()

plant(offer submission.hpp "submitted <= pool_size_unlocked" "submitted < pool_size_unlocked")
plant(core-floor algorithm.hpp "count > core_.load()" "count >= core_.load()")
plant(replacement algorithm.hpp "exit == Exit::abrupt || needs_replacement" "needs_replacement")
