# LangGraph's development server, the Standard Webhooks reference library, and the programs that the recipes call.
for program in git curl jq; do command -v "$program" >/dev/null || apt_install "$program"; done
if [ ! -e "$CI_TOOLS/pipelines/complete" ]; then
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
  python3 -m venv --clear "$CI_TOOLS/pipelines"
  "$CI_TOOLS/pipelines/bin/pip" install -q --disable-pip-version-check \
    'langgraph-cli[inmem]==0.4.40' langgraph-api==0.16.7 langgraph-runtime-inmem==0.36.7 langgraph==1.3.6 \
    langchain==1.7.1 langchain-core==1.9.8 standardwebhooks==1.4.2
  touch "$CI_TOOLS/pipelines/complete"
fi
export SIGNOFF_TEST_LANGGRAPH="$CI_TOOLS/pipelines/bin/langgraph"
export SIGNOFF_TEST_WEBHOOKS_PYTHON="$CI_TOOLS/pipelines/bin/python"
