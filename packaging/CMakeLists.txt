# For the tarball: a cluster's node or a container may have neither libarchive nor a recent libstdc++.
option(SPVMEND_PORTABLE "Link the command so that it needs only the C library" OFF)
if(SPVMEND_PORTABLE)
    set_property(TARGET PkgConfig::LIBARCHIVE PROPERTY INTERFACE_LINK_LIBRARIES
        -l:libarchive.a -l:libz.a -l:libbz2.a -l:liblzma.a -l:libzstd.a)
    target_link_options(spvmend PRIVATE -static-libstdc++ -static-libgcc)
endif()
