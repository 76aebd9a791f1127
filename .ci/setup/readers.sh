# Other people's readers, which referee ours, and a real linter for its SARIF.
apt_install git poppler-utils
if [ ! -x "$CI_TOOLS/readers/bin/ruff" ]; then
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
  python3 -m venv --clear "$CI_TOOLS/readers"
  "$CI_TOOLS/readers/bin/pip" install -q --disable-pip-version-check openpyxl polib pypdf ruff==0.17.8
fi
export SIGNOFF_TEST_READERS_PYTHON="$CI_TOOLS/readers/bin/python"
export SIGNOFF_TEST_RUFF="$CI_TOOLS/readers/bin/ruff"
