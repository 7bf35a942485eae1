add_executable(word_count word_count.cpp)
target_compile_options(word_count PRIVATE -O2 -g)
set_target_properties(word_count PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
