#!/usr/bin/env bash
# Rebuilds tapline-helper.dex from src/. With --check, fails if the committed dex is not what src/ builds.
set -euo pipefail
export LC_ALL=C

case "$*" in
    '' | --check) ;;
    *) echo "usage: $0 [--check]" >&2; exit 2 ;;
esac

here=$(cd "$(dirname "$0")" && pwd)
tools=$(dirname "$here")/target/tools
android_jar=$tools/android/usr/lib/android-sdk/platforms/android-23/android.jar
dx_jar=$tools/android/usr/share/java/com.android.dx.jar

mkdir -p "$tools"
work=$(mktemp -d "$tools/work.XXXXXX")
trap 'rm -rf "$work"' EXIT

# Takes both packages from bullseye, through an apt state of our own that leaves the machine's untouched.
fetch_tools() {
    local mirror apt
    # shellcheck disable=SC2016 # apt expands the field, not the shell.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    if [[ -z $mirror ]]; then
        echo "apt knows no Debian mirror: run 'apt-get update' on a Debian machine first" >&2
        exit 1
    fi
    mkdir -p "$work"/{lists/partial,cache,empty,android}
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bullseye main" >"$work/sources.list"
    apt=(apt-get -qq
        -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/empty"
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o Dir::State::Status=/dev/null
        -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    (cd "$work" && "${apt[@]}" download dalvik-exchange libandroid-23-java)
    for deb in "$work"/*.deb; do
        dpkg -x "$deb" "$work/android"
    done
    rm -rf "$tools/android"
    mv "$work/android" "$tools/android"
}

[[ -f $android_jar && -f $dx_jar ]] || fetch_tools

mkdir "$work/classes"
# -options only silences newer JDKs' notice that Java 8 is old.
javac -source 8 -target 8 -encoding UTF-8 -Xlint:all,-options -Werror -g:source,lines \
    -bootclasspath "$android_jar" -d "$work/classes" "$here"/src/tapline/helper/*.java
# The files are listed because dx would take a directory in the file system's order.
(cd "$work/classes" &&
    java -cp "$dx_jar" com.android.dx.command.Main --dex --min-sdk-version=24 \
        --output="$work/helper.dex" tapline/helper/*.class)

if [[ $* != --check ]]; then
    cp "$work/helper.dex" "$here/tapline-helper.dex"
elif ! cmp -s "$work/helper.dex" "$here/tapline-helper.dex"; then
    echo "helper/tapline-helper.dex is not what helper/src builds: run helper/build.sh with JDK 17" >&2
    exit 1
fi
