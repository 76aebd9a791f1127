# Stock ssh-keygen and ssh-agent check our signatures, and we check theirs.
apt_install openssh-client
SIGNOFF_TEST_OPENSSH="$(dirname "$(command -v ssh-keygen)")"
export SIGNOFF_TEST_OPENSSH
