# llama.cpp's server and a very small chat model, to try the OpenAI format on a real server.
if [ ! -x "$CI_TOOLS/llama/bin/llama-server" ]; then
  micromamba create -qy -p "$CI_TOOLS/llama" -c conda-forge 'llama.cpp=*=cpu*'
fi
if [ ! -s "$CI_TOOLS/smol.gguf" ]; then
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
  scratch=$(mktemp -d)
  python3 -m venv "$scratch/venv"
  "$scratch/venv/bin/pip" install -q --disable-pip-version-check gguf numpy huggingface_hub
  HF_HUB_DISABLE_TELEMETRY=1 "$scratch/venv/bin/python" -c '
import sys
from huggingface_hub import snapshot_download
snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", local_dir=sys.argv[1], allow_patterns=["*.json", "model.safetensors"])
' "$scratch/smol"
  "$scratch/venv/bin/python" "${SIGNOFF_TEST_TO_GGUF:-$SIGNOFF_TEST_CORPUS/../tools/to_gguf.py}" "$scratch/smol" "$CI_TOOLS/smol.part"
  mv "$CI_TOOLS/smol.part" "$CI_TOOLS/smol.gguf"
  rm -rf "$scratch"
fi
export SIGNOFF_TEST_LLAMA_SERVER="$CI_TOOLS/llama/bin/llama-server"
export SIGNOFF_TEST_LLAMA_MODEL="$CI_TOOLS/smol.gguf"
