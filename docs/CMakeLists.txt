set(completion "${PROJECT_SOURCE_DIR}/cli/completion")
file(GLOB pages CONFIGURE_DEPENDS *.md)
install(FILES spvmend.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT programs)
install(FILES spvmend-quirks.5 DESTINATION "${CMAKE_INSTALL_MANDIR}/man5" COMPONENT programs)
install(FILES ${pages} DESTINATION "${CMAKE_INSTALL_DOCDIR}" COMPONENT programs)
install(FILES "${completion}/spvmend.bash" DESTINATION "${SPVMEND_SHARE_DIR}/bash-completion/completions"
    RENAME spvmend COMPONENT programs)
install(FILES "${completion}/_spvmend" DESTINATION "${SPVMEND_SHARE_DIR}/zsh/site-functions" COMPONENT programs)
install(FILES "${completion}/spvmend.fish" DESTINATION "${SPVMEND_SHARE_DIR}/fish/vendor_completions.d" COMPONENT programs)
