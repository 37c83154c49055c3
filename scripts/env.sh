# Puts the tools that `npm run setup` installed on PATH. From the top of the checkout: . scripts/env.sh
export PATH="$PWD/.tools/env/bin:$PWD/.tools/cargo/bin:$PATH"
