# gettext's compiler, which referees the catalogues that we write.
command -v msgfmt >/dev/null || apt_install gettext
SIGNOFF_TEST_MSGFMT=$(command -v msgfmt)
export SIGNOFF_TEST_MSGFMT
