# ruff and mypy, with the library whose types the picture's script is checked against.
if [ ! -e "$CI_TOOLS/python-checks/complete" ]; then
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
  python3 -m venv --clear "$CI_TOOLS/python-checks"
  "$CI_TOOLS/python-checks/bin/pip" install -q --disable-pip-version-check ruff mypy rich
  touch "$CI_TOOLS/python-checks/complete"
fi
