#!/usr/bin/env bash
# Runs a command in a headless sway session of its own: as nobody, with no network, and with nothing left afterwards.
# Usage, as root: desktop.sh FOLDER COMMAND… FOLDER becomes the home, and its sway.conf is sway's configuration.
set -euo pipefail

if ((EUID == 0)); then
    itself=$(<"$0")
    rm -rf "$1/.run"
    chown -R nobody "$1"
    cd "$1"
    exec unshare --net --pid --mount-proc --fork --kill-child \
        setpriv --reuid nobody --regid nogroup --clear-groups --pdeathsig KILL \
        env -i PATH=/usr/bin:/bin HOME="$PWD" LANG=C.UTF-8 XDG_RUNTIME_DIR="$PWD/.run" XDG_SESSION_TYPE=wayland \
        WAYLAND_DISPLAY=wayland-1 SWAYSOCK="$PWD/.run/sway" GDK_BACKEND=wayland GSK_RENDERER=cairo GSETTINGS_BACKEND=memory \
        bash -c "$itself" desktop "$@"
fi

install -d -m 700 "$XDG_RUNTIME_DIR"
DBUS_SESSION_BUS_ADDRESS=$(dbus-daemon --session --fork --print-address --address "unix:path=$XDG_RUNTIME_DIR/bus")
export DBUS_SESSION_BUS_ADDRESS
env -u WAYLAND_DISPLAY WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1 \
    WLR_HEADLESS_OUTPUTS="$(grep -c '^output' sway.conf)" sway --config sway.conf </dev/null &>sway.log &
until swaymsg -t get_outputs &>/dev/null; do
    kill -0 $! || { cat sway.log >&2 && exit 1; }
    sleep 0.05
done
"${@:2}"
