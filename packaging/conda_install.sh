#!/usr/bin/env bash
# conda_install.sh PREFIX PACKAGES...: installs from conda-forge into an environment, which may be new.
set -euo pipefail

if ! conda=$(type -P micromamba || type -P mamba || type -P conda); then
    echo "conda_install.sh: this needs micromamba, mamba or conda on the PATH; each installs without root" >&2
    exit 1
fi
action=create
[[ ! -d $1/conda-meta ]] || action=install
echo "conda-forge: $1"
"$conda" "$action" --yes --quiet --override-channels --channel conda-forge --prefix "$@"
