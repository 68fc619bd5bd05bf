#!/usr/bin/env bash
# Runs the helper's unchanged source on a desktop JVM, against the stand-ins for one API level.
set -euo pipefail

if [[ $# -ne 4 || ! $1 =~ ^(2[4-9]|[3-9][0-9])$ ]]; then
    echo "usage: $0 API_LEVEL PORT BUILD IDLE_MS (API_LEVEL is 24 or more)" >&2
    exit 2
fi
api=$1
shift

cd "$(dirname "$0")"
mapfile -t sources < <(find src standins -name '*.java' | LC_ALL=C sort)
cache=$(dirname "$PWD")/target/helper-jvm
classes=$cache/api$api-$(cat run-on-jvm.sh "${sources[@]}" | sha256sum | cut -c1-16)

compile() {
    local work=$cache/work source
    rm -rf "$work" "$cache/api$api"-*
    # Lines between "// API 31 to 99" and "// API end" are blanked at other levels, so reflection finds nothing.
    for source in "${sources[@]}"; do
        mkdir -p "$work/${source%/*}"
        awk -v api="$api" '
            $1 == "//" && $2 == "API" && $3 == "end" { absent = 0 }
            $1 == "//" && $2 == "API" && $4 == "to" { absent = api < $3 || api > $5 }
            { print absent ? "" : $0 }' "$source" >"$work/$source"
    done
    (cd "$work" && javac -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -Xlint:all -Werror -d classes "${sources[@]}")
    mv "$work/classes" "$classes"
    rm -rf "$work"
}

if [[ ! -d $classes ]]; then
    mkdir -p "$cache"
    # Tests start several helpers at once; one compiles and the others wait.
    (
        flock 9
        [[ -d $classes ]] || compile
    ) 9>"$cache/lock" >&2
fi

exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmx256m -Djava.awt.headless=true \
    -Dstandin.api="$api" -cp "$classes" tapline.helper.Main "$@"
