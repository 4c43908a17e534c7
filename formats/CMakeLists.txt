find_package(nlohmann_json REQUIRED)

minsalt_add_library(formats
  bitcoin.cpp hashcash.cpp nostr.cpp salt_width.cpp
  ethereum/address.cpp ethereum/constructor_abi.cpp ethereum/create2.cpp ethereum/create3.cpp
  ethereum/deployment.cpp
  ethereum/hook_flags.cpp ethereum/init_code.cpp ethereum/safe.cpp ethereum/safe_initializer.cpp
  ethereum/salt_layout.cpp
  git/commit.cpp git/head.cpp git/padding.cpp git/run_git.cpp
  registry/ethereum_formats.cpp
  registry/bitcoin_format.cpp registry/formats.cpp registry/git_format.cpp
  registry/hashcash_format.cpp registry/nostr_format.cpp registry/search_format.cpp)
target_link_libraries(minsalt_formats PUBLIC minsalt::engine
                      PRIVATE ${cryptopp} $<BUILD_LOCAL_INTERFACE:minsalt_posix>
                              $<BUILD_LOCAL_INTERFACE:nlohmann_json::nlohmann_json>)
