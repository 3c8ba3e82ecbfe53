#!/bin/sh
# Runs the rehearsal in a network namespace that has only loopback. Its arguments go to pytest.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
venv=${REHEARSAL_VENV:-$here/../.venv-rehearsal}

export PATH="$here/stand_in/bin:$venv/bin:$PATH" PYTHONPATH="$here/stand_in${PYTHONPATH:+:$PYTHONPATH}"
export DS_ACCELERATOR=cpu VERL_PLATFORM=fake VERL_ENGINE_DEVICE=cuda TORCHDYNAMO_DISABLE=1 OMP_NUM_THREADS=1
export VLLM_CPU_KVCACHE_SPACE=1 VLLM_CPU_OMP_THREADS_BIND=nobind
export VLLM_HOST_IP=127.0.0.1 MASTER_ADDR=127.0.0.1 GLOO_SOCKET_IFNAME=lo RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0
export RAY_USAGE_STATS_ENABLED=0 VLLM_NO_USAGE_STATS=1 DO_NOT_TRACK=1 HF_HUB_OFFLINE=1
unset RAY_ADDRESS LIMNER_URL CUDA_VISIBLE_DEVICES PYTHONDONTWRITEBYTECODE

# With this file in its home, Ray does not ask which cloud it is on.
export HF_HOME="${HF_HOME:-$HOME/.cache/huggingface}" HOME="$venv/home"
mkdir -p "$HOME"
echo '{}' > "$HOME/ray_bootstrap_config.yaml"

cd "$here"
exec unshare --net --map-root-user sh -c 'ip link set lo up && exec python -m pytest "$@"' sh "$@"
