add_library(poolproof_types INTERFACE)
set_target_properties(poolproof_types PROPERTIES EXPORT_NAME types)
target_include_directories(poolproof_types
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(poolproof_types INTERFACE poolproof_engine)
