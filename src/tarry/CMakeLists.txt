tarry_library(base)
target_link_libraries(tarry_base PUBLIC tl::expected)

tarry_library(model USES base)
tarry_library(unwind USES base)
tarry_library(binary USES base unwind PRIVATE llvm)
tarry_library(symbolize USES model binary unwind PRIVATE tsl::robin_map)
tarry_library(formats USES model binary
  PRIVATE protozero tsl::robin_map LibXml2::LibXml2 PkgConfig::libzip PkgConfig::libzstd SQLite::SQLite3
          Threads::Threads ZLIB::ZLIB)
tarry_library(record USES model binary unwind PRIVATE Threads::Threads)
tarry_library(analysis USES model PRIVATE tsl::robin_map)
tarry_library(render USES analysis PRIVATE nlohmann_json::nlohmann_json)
tarry_library(workflow USES analysis formats record symbolize PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
