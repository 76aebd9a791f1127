# mypy, with the library whose types the picture's script is checked against.
if [ ! -e "$CI_TOOLS/mypy/complete" ]; then
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
  python3 -m venv --clear "$CI_TOOLS/mypy"
  "$CI_TOOLS/mypy/bin/pip" install -q --disable-pip-version-check mypy rich
  touch "$CI_TOOLS/mypy/complete"
fi
