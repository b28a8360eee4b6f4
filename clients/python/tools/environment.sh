# Sourced by `check` and `generate`: finds the server, and enters a virtual environment of pinned tools.
client=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
KIDOKU=$(realpath -m "${KIDOKU:-$client/../../target/debug/kidoku}")
export KIDOKU
if [[ ! -x $KIDOKU ]]; then
    echo "There is no $KIDOKU. Run 'cargo build', or set KIDOKU to the binary." >&2
    exit 1
fi

cd "$client"
[[ -d .venv ]] || python3 -m venv .venv
export PATH=$client/.venv/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1
python -m pip install --quiet --no-compile --requirement tools/requirements.txt
