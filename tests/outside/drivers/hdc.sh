#!/usr/bin/env bash
# Stands in for hdc, and under their names for the device's tools, whose work the test's server does.
# As the real ones do, they all exit with 0.
here=$(dirname "$0")
storage=$here/storage

case "$(basename "$0") $*" in
'hdc list targets -v') printf 'COM3\t\tUART\tReady\tunknown...\r\nFMR0223\t\tUSB\tConnected\tlocalhost\r\nOLD1\t\tUSB\tOffline\tlocalhost\r\n' ;;
hdc*) if [[ -e $here/unplugged || $2 != FMR0223 ]]; then
    echo '[Fail][E001005] Device not found or connected'
elif [[ $3 == file ]]; then
    cp "${5//\/data\/local\/tmp/$storage}" "${6//\/data\/local\/tmp/$storage}" 2>/dev/null &&
        echo 'FileTransfer finish, Size:1, File count = 1' || echo '[Fail]Error opening file: no such file or directory'
elif [[ $# != 4 || $4 == *[$'"\n']* ]]; then
    echo '/bin/sh: no closing quote'
else
    mksh -c "${4//\/data\/local\/tmp/$storage}" 2>&1 | sed -u 's/$/\r/'
fi ;;
'hilog ')
    echo "$(date +%m-%d) 00:00:00.000 1 1 E C01317/AppKit: com.example.form is about to exit due to RuntimeError"
    exec tail -f --pid "$PPID" "$here/hilog.txt"
    ;;
*) printf '%s\0' "$(basename "$0")" "$@" | curl --silent --noproxy '*' --data-binary @- "$(<"$here/server")/tool" ;;
esac
exit 0
