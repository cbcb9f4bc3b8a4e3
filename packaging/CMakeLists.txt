# For the tarball: a cluster's node or a container may have no libarchive, MPFR or recent libstdc++.
option(SPVMEND_PORTABLE "Link the command so that it needs only glibc and libgcc_s" OFF)
if(SPVMEND_PORTABLE)
    set_property(TARGET PkgConfig::LIBARCHIVE PROPERTY INTERFACE_LINK_LIBRARIES
        -l:libarchive.a -l:libz.a -l:libbz2.a -l:liblzma.a -l:libzstd.a)
    set_property(TARGET PkgConfig::ZLIB PROPERTY INTERFACE_LINK_LIBRARIES -l:libz.a)
    set_property(TARGET PkgConfig::MPFR PROPERTY INTERFACE_LINK_LIBRARIES -l:libmpfr.a -l:libgmp.a)
    # Not libgcc: glibc itself needs the shared one, and the static one would ask for glibc 2.35.
    target_link_options(spvmend PRIVATE -static-libstdc++)
endif()
