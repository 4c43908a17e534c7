# Header-only POSIX wrappers that the libraries and programs share. They are not installed.
add_library(minsalt_posix INTERFACE)
target_include_directories(minsalt_posix INTERFACE include)
