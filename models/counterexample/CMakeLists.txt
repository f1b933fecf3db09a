poolproof_library(PUBLIC poolproof_support)
# Of the engine it needs only the plain data in its headers, so a sanitized program can link this.
target_include_directories(poolproof_counterexample
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/models/engine/include>)
