# TypeSafe's Python SDK, whose schema referees our Jev requests and the test server's replies.
if ! "$CI_TOOLS/jev-sdk/bin/python" -c 'import typesafe_sdk._schemas.models' 2>/dev/null; then
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
  python3 -m venv --clear "$CI_TOOLS/jev-sdk"
  "$CI_TOOLS/jev-sdk/bin/pip" install -q --disable-pip-version-check typesafe-sdk==0.7.6
fi
export SIGNOFF_TEST_JEV_PYTHON="$CI_TOOLS/jev-sdk/bin/python"
