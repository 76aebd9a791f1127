# LangGraph's development server, and the Standard Webhooks reference library that referees our deliveries.
if [ ! -e "$CI_TOOLS/pipelines/complete" ]; then
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
  python3 -m venv --clear "$CI_TOOLS/pipelines"
  "$CI_TOOLS/pipelines/bin/pip" install -q --disable-pip-version-check \
    'langgraph-cli[inmem]==0.4.40' langchain standardwebhooks
  touch "$CI_TOOLS/pipelines/complete"
fi
