add_library(own-address MODULE preload.c)
target_link_libraries(own-address PRIVATE ${CMAKE_DL_LIBS})
