# shellcheck shell=sh
# Drives one heapreel window on a display of its own. Each command of a test runs in a new shell,
# so what must last is kept in files beside the working folder.
DISPLAY=:$(cat ../display 2>/dev/null)
export DISPLAY
unset SDL_VIDEODRIVER
export LSAN_OPTIONS="suppressions=$SOURCE/tests/data/window/leaks.supp:print_suppressions=0"

# until_true COMMAND...: tries again and again, for half a minute at most.
until_true() {
    deadline=$(($(date +%s) + 30))
    until "$@"; do
        if [ "$(date +%s)" -ge "$deadline" ]; then
            echo "never true: $*; the title is: $(title)" >&2
            cat ../printed >&2
            exit 1
        fi
        sleep 0.02
    done
}

start_display() {
    Xvfb -displayfd 3 -screen 0 1600x1000x24 -nolisten tcp -noreset 3>../display >/dev/null 2>&1 &
    echo $! >../display.pid
    until_true test -s ../display
}

stop_display() {
    [ -f ../status ] || kill "$(cat ../window.pid)"
    kill "$(cat ../display.pid)"
}

find_window() {
    xdotool search --onlyvisible --name heapreel >../window
}

# open_window ARGUMENT...: standard input is the file that $feed names.
open_window() {
    (
        heapreel watch "$@" <"${feed:-/dev/null}" &
        echo $! >../window.pid
        wait $!
        echo $? >../status
    ) >../printed 2>&1 &
    until_true find_window
    point 2 2
    xdotool windowfocus --sync "$(cat ../window)"
}

# Waits for the program's end, and passes on its status and what it printed.
await_exit() {
    until_true test -s ../status
    cat ../printed >&2
    exit "$(cat ../status)"
}

# point X Y [XDOTOOL_COMMAND...]
point() {
    xdotool mousemove --window "$(cat ../window)" "$@"
}

title() {
    xdotool getwindowname "$(cat ../window)"
}

has_size() {
    xdotool getwindowgeometry "$(cat ../window)" | grep -q "$1"
}

title_has() {
    title | grep -qF -- "$1"
}

await_title() {
    until_true title_has "$1"
}

# pixels FILE [CROP]: a checksum of the picture, or of the part WIDTH:HEIGHT:X:Y.
pixels() {
    ffmpeg -v error -i "$1" -vf "format=rgb24,crop=${2:-iw:ih}" -f md5 -
}

on_screen() {
    xwd -silent -id "$(cat ../window)" >../shot.xwd && pixels ../shot.xwd "$1" 2>/dev/null
}

# shows CHECKSUM CROP
shows() {
    [ "$(on_screen "$2")" = "$1" ]
}

differs_from() {
    ! shows "$@"
}

# await_picture WIDTH HEIGHT RENDER_ARGUMENT...: waits until the window shows, above its controls,
# exactly what `render` draws in that room.
await_picture() {
    size=$1x$2 crop=$1:$2:0:0
    shift 2
    heapreel render "$@" --size "$size" -o ../expected.png >/dev/null || exit
    until_true shows "$(pixels ../expected.png)" "$crop"
}
