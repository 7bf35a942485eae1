# Settings for code that runs inside the recorded program, where only the C library can be counted on.
function(tarry_configure_runtime target)
  tarry_configure(${target})
  target_compile_options(${target} PRIVATE
    -O2 -fno-exceptions -fno-rtti -fno-sanitize=all -fasynchronous-unwind-tables
    -fno-tree-slp-vectorize -ftls-model=initial-exec -U_GLIBCXX_ASSERTIONS)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
endfunction()

file(GLOB shared_sources CONFIGURE_DEPENDS link/*.cpp stacks/*.cpp ../tarry/unwind/*.cpp)
add_library(tarry_runtime_shared OBJECT ${shared_sources})
tarry_configure_runtime(tarry_runtime_shared)

tarry_sources(tick_sources ticks)
add_library(tarry_runtime_ticks OBJECT ${tick_sources})
tarry_configure_runtime(tarry_runtime_ticks)

# A library for each template, so that none replaces functions that it does not need.
function(tarry_runtime name)
  tarry_sources(sources ${name})
  add_library(tarry-${name} MODULE ${sources} $<TARGET_OBJECTS:tarry_runtime_shared> ${ARGN})
  tarry_configure_runtime(tarry-${name})
  target_link_options(tarry-${name} PRIVATE -fno-sanitize=all -nodefaultlibs LINKER:-z,defs LINKER:-z,now
    LINKER:-z,noseparate-code) # Each segment adds to the start of every process.
  target_link_libraries(tarry-${name} PRIVATE c gcc)
  set_target_properties(tarry-${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(tarry tarry-${name})
  install(TARGETS tarry-${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/tarry)
endfunction()

tarry_runtime(heap)
tarry_runtime(causal $<TARGET_OBJECTS:tarry_runtime_ticks>)
tarry_runtime(timer $<TARGET_OBJECTS:tarry_runtime_ticks>)
target_link_options(tarry-timer PRIVATE LINKER:-z,initfirst)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  tarry_runtime(calls)
endif()
