poolproof_test(jvm_test SOURCES command_test.cpp jvm_test.cpp LIBRARIES poolproof_jvm)
add_dependencies(jvm_test pool-stress)

add_test(NAME Jvm.AgreesWithTheRealPools
  COMMAND pool-stress jvm --scripts 200 --races 100 submitted-drift shutdown-backout
    evict-after-shutdown false-rejection ${CMAKE_CURRENT_SOURCE_DIR}/submitted-twice.toml)
set_tests_properties(Jvm.AgreesWithTheRealPools PROPERTIES TIMEOUT 600)

# The comparison, over a copy of the pool's headers with one fault of models/mutants in it. Each has
# its own stepwise.cpp, which takes the place of the library's. ci/deep runs them.
add_custom_target(jvm_planted)
file(GLOB_RECURSE originals ${PROJECT_SOURCE_DIR}/core/include/*.hpp)
foreach(fault IN ITEMS
    offer.less-for-less-or-equal process_worker_exit.thrower-not-replaced get_task.ignores-max)
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/${fault})
  add_custom_command(OUTPUT ${copy}/poolproof/basic_thread_pool.hpp DEPENDS ${originals} VERBATIM
    COMMAND ${PROJECT_SOURCE_DIR}/models/mutants/plant ${fault} ${copy}
    COMMAND ${CMAKE_COMMAND} -E touch ${copy}/poolproof/basic_thread_pool.hpp)
  add_executable(planted-${fault} EXCLUDE_FROM_ALL
    ../stepwise.cpp ${copy}/poolproof/basic_thread_pool.hpp)
  target_include_directories(planted-${fault} BEFORE PRIVATE ${copy})
  target_link_libraries(planted-${fault} PRIVATE poolproof_jvm_main)
  poolproof_settings(planted-${fault})
  set_target_properties(planted-${fault} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(jvm_planted planted-${fault})
endforeach()
