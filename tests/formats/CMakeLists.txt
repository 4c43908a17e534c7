minsalt_add_test(formats
  SOURCES bitcoin.cpp create2.cpp create3.cpp git.cpp hashcash.cpp init_code.cpp nostr.cpp
          registry.cpp safe.cpp
  LIBRARIES minsalt::formats)
