# The command finds the plot script at ../share/pooltune, in the build tree as in an installation.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/pooltune SYMBOLIC)
