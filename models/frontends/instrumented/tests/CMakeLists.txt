poolproof_test(instrumented_test SOURCES explore_test.cpp LIBRARIES poolproof::instrumented)

# These compile as they run, with $CC and $CXX. `ci/deep instrumented_clang` gives them clang.
function(poolproof_script_test name script)
  add_test(NAME Run.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:pool-check> ${ARGN})
  set_tests_properties(Run.${name} PROPERTIES TIMEOUT 600)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS cases/*.cpp programs/*.c programs/*.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME)
  poolproof_script_test(${name} verdicts ${source})
endforeach()
foreach(group IN ITEMS Options Reports UnseenCode BadInput)
  poolproof_script_test(${group} commands ${group})
endforeach()

find_program(POOLPROOF_CLANG clang-19)
if(POOLPROOF_CLANG)
  set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)
  poolproof_script_test(WithClang verdicts ${programs}/memory.c ${programs}/orders.c
    ${programs}/traces.cpp)
  set_tests_properties(Run.WithClang PROPERTIES ENVIRONMENT "CC=clang-19;CXX=clang++-19")
endif()
