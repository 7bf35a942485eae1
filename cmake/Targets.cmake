# Settings for all of the project's own code.
function(tarry_configure target)
  # Designated initialisers leave out the fields that have defaults, which -Wextra would warn of.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${TARRY_WARNINGS_AS_ERRORS})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_link_options(${target} PRIVATE LINKER:--as-needed LINKER:--gc-sections)
  endif()
endfunction()

# The .cpp files beneath a folder. A file named for another processor's perf registers is left out.
function(tarry_sources variable folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(foreign ${sources})
  list(FILTER foreign INCLUDE REGEX "/host_cpu_[^/]*$")
  list(FILTER foreign EXCLUDE REGEX "_${CMAKE_SYSTEM_PROCESSOR}\\.cpp$")
  list(REMOVE_ITEM sources ${foreign} "")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# One folder of the library. USES names the folders that it may include, and PRIVATE its third-party libraries.
function(tarry_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRIVATE")
  tarry_sources(sources ${name})
  add_library(tarry_${name} STATIC ${sources})
  tarry_configure(tarry_${name})
  list(TRANSFORM arg_USES PREPEND tarry_)
  target_link_libraries(tarry_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()
