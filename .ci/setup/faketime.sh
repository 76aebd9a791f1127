# libfaketime makes a real server's clock jump.
apt_install libfaketime
SIGNOFF_TEST_FAKETIME="$(dpkg -L libfaketime | grep '/libfaketimeMT\.so')"
export SIGNOFF_TEST_FAKETIME
