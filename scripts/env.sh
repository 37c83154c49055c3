# Puts the tools that `npm run setup` installed on PATH. From the top of the checkout: . scripts/env.sh
export PATH="$PWD/.tools/env/bin:$PWD/.tools/cargo/bin:$PATH"
# trunk refuses a NO_COLOR that is not "true" or "false".
if [ -n "${NO_COLOR-}" ]; then export NO_COLOR=true; else unset NO_COLOR; fi
