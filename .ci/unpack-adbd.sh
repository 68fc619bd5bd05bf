#!/usr/bin/env bash
# Unpacks Android's adbd and its libraries from bookworm-backports into target/tools/adbd.
# It is not installed, because its package would start a service that takes commands from anyone on the network.
set -euo pipefail

tools=$(cd "$(dirname "$0")/.." && pwd)/target/tools
[[ ! -d $tools/adbd ]] || exit 0

# shellcheck disable=SC2016 # apt expands the field, not the shell.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
if [[ -z $mirror ]]; then
    echo "apt knows no Debian mirror: run 'apt-get update' on a Debian machine first" >&2
    exit 1
fi

mkdir -p "$tools"
work=$(mktemp -d "$tools/work.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists/partial,cache,empty,adbd}
for suite in bookworm bookworm-backports; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
done >"$work/sources.list"
# An apt state of our own leaves the machine's untouched.
apt=(apt-get -qq
    -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/empty"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o Dir::State::Status=/dev/null
    -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
(cd "$work" && "${apt[@]}" download {adbd,android-lib{base,boringssl,cutils,log}}/bookworm-backports \
    libbrotli1 libprotobuf32)
for deb in "$work"/*.deb; do
    dpkg -x "$deb" "$work/adbd"
done
mv "$work/adbd" "$tools/adbd"
