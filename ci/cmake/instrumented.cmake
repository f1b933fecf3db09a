# How users' code is compiled and linked for the runtime. Each flag is stated here alone, and reaches
# them through the target poolproof::instrumented, or through the recipe that `pool-check run` reads.

# poolproof_instrument_users(), in the folder that has made the target poolproof_instrumented.
function(poolproof_instrument_users)
  # These come after the user's own flags. An optimiser would remove races before they were seen,
  # and a builtin or a fortified call would access memory unseen. -pg -mfentry is for
  # models/engine/state/fresh_frames.cpp, and is no flag to link with.
  set(compile -fsanitize=thread -O0 -g -grecord-gcc-switches -fno-builtin -fno-lto
    -fno-omit-frame-pointer -pg -mfentry -fstack-clash-protection -fexceptions -fno-finite-loops -UNDEBUG
    -U_FORTIFY_SOURCE -include poolproof/instrumented.h)
  set(gcc -Wno-tsan)
  # g++ reports a struct's copy into a call, or out of one, only if that is a call of its own.
  set(gcc-c++ -fno-elide-constructors)
  set(clang -fstandalone-debug)
  set(link -Wl,-z,now -Wl,--no-as-needed)

  # For `pool-check run` alone. The first two come before the user's flags, and let old C through.
  set(c++ -std=c++20)
  set(c -std=gnu17 -fcommon -Wno-error=implicit-function-declaration -Wimplicit-function-declaration
    -Wno-implicit-int -Wno-int-conversion -Wno-incompatible-pointer-types -Wno-return-type
    -Wno-return-mismatch -Wno-unknown-warning-option)
  set(undeclared -include stdlib.h -include string.h)
  set(clang-quiet -Qunused-arguments)
  set(last -fno-sanitize=thread -pthread -lm -Wl,--as-needed -latomic)

  foreach(group IN ITEMS compile gcc clang)
    list(JOIN ${group} " " ${group}_line)
  endforeach()
  target_compile_options(poolproof_instrumented INTERFACE
    "$<$<COMPILE_LANGUAGE:C,CXX>:SHELL:${compile_line}>"
    "$<$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:SHELL:${gcc_line}>"
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:${gcc-c++}>"
    "$<$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>:SHELL:${clang_line}>")
  # It comes first, so that a program which also names poolproof::checker gets no second engine.
  target_link_options(poolproof_instrumented INTERFACE ${link}
    $<TARGET_FILE:$<TARGET_NAME:poolproof_instrumented>>)

  # Each line of the recipe is a group's name and one word.
  set(recipe "")
  foreach(group IN ITEMS compile gcc gcc-c++ clang link c++ c undeclared clang-quiet last)
    foreach(word IN LISTS ${group})
      string(APPEND recipe "${group} ${word}\n")
    endforeach()
  endforeach()
  set_property(TARGET poolproof_instrumented PROPERTY POOLPROOF_RECIPE "${recipe}")
  set(folders $<TARGET_PROPERTY:poolproof_instrumented,INTERFACE_INCLUDE_DIRECTORIES>)
  string(APPEND recipe "include $<JOIN:${folders},\ninclude >\n"
    "library $<TARGET_FILE:poolproof_instrumented>\n")
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/share/poolproof/instrumented.txt CONTENT "${recipe}"
    CONDITION $<STREQUAL:$<CONFIG>,${CMAKE_BUILD_TYPE}>)
endfunction()

# The component `instrumented`, beside the pool's package. The recipe's paths start from its folder.
function(poolproof_install_instrumented package generated)
  install(TARGETS poolproof_instrumented EXPORT instrumented LIBRARY COMPONENT instrumented)
  install(EXPORT instrumented NAMESPACE poolproof:: FILE poolproof-instrumented.cmake
    DESTINATION ${package} COMPONENT instrumented)
  install(DIRECTORY models/engine/include/ models/frontends/types/include/
    models/frontends/testkit/include/ models/frontends/instrumented/include/ TYPE INCLUDE
    COMPONENT instrumented)

  get_target_property(recipe poolproof_instrumented POOLPROOF_RECIPE)
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_PREFIX}/share/poolproof ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_PREFIX}/share/poolproof ${CMAKE_INSTALL_FULL_LIBDIR})
  string(APPEND recipe "include ${headers}\n"
    "library ${libraries}/$<TARGET_FILE_NAME:poolproof_instrumented>\n")
  file(GENERATE OUTPUT ${generated}/instrumented.txt CONTENT "${recipe}")
  install(FILES ${generated}/instrumented.txt DESTINATION share/poolproof COMPONENT instrumented)
endfunction()
