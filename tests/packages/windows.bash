# The checks of the .zip, under Wine. What the Linux package prints is the measure of most.
# shellcheck disable=SC2154 # check sets the variables.

windows() { timeout 120 wine "$home/bin/tickprof.exe" "$@"; }
linux() { "$work/linux/bin/tickprof" "$@"; }

# usage: same ARGUMENT...
same() {
  local status=0
  linux "$@" >linux.out 2>linux.err || status=$?
  [[ -s linux.out ]] || { cat linux.err && echo "it prints nothing: $*" && false; }
  expect "the status of $*" "$(windows "$@" >windows.out 2>windows.err && echo 0 || echo $?)" $status
  { diff linux.out windows.out && diff linux.err windows.err; } || { echo "it differs: $*" && false; }
}

# usage: await COMMAND...
await() {
  for _ in {1..300}; do
    if "$@" 2>/dev/null; then return; fi
    sleep 0.2
  done
  echo "it never came true: $*" && false
}

needs_only_windows() {
  x86_64-w64-mingw32-objdump -p "$home"/bin/*.exe "$home"/share/tickprof/make/*.exe >needs
  expect "what else it needs" "$(grep 'DLL Name' needs | grep -viE \
    ' (advapi32|cfgmgr32|iphlpapi|kernel32|msvcrt|ole32|psapi|setupapi|shell32|user32|userenv|ws2_32)\.dll')" ""
}

holds_the_target_side() {
  diff -r --exclude=prebuilt --exclude=awk.exe {"$work/linux","$home"}/share/tickprof
}

prints_the_same_reports() {
  local input command
  cp "$stored"/* "$here"/inputs/* .
  for input in *.tplog dump.bin console.txt start.tptrace v4.etm; do
    same report firmware.elf "$input" --format json
  done
  for command in report tree contexts data info memory replay samples; do
    same "$command" firmware.elf plain.tplog
  done
  same check firmware.elf
  same crash firmware.elf recovered.tplog
  same diff firmware.elf plain.tplog firmware.elf packed.tplog
  same assert firmware.elf plain.tplog --limits limits.toml
  same report session.sr --format json
  arm-none-eabi-objcopy --compress-debug-sections=zstd firmware.elf zstd.elf
  same report zstd.elf plain.tplog --format csv
  # It is a pattern for functions, though it fits files too.
  same report firmware.elf plain.tplog --function 'f*'
}

writes_the_same_exports() {
  local format
  cp "$stored"/* .
  for format in perfetto chrome speedscope folded callgrind gmon vcd; do
    same export firmware.elf plain.tplog --format "$format" -o -
  done
  # Gzip's header names the system.
  linux export firmware.elf plain.tplog --format pprof -o - | zcat >expected
  windows export firmware.elf plain.tplog --format pprof -o - | zcat | cmp expected -
}

passes_any_byte_through_pipes() {
  { printf '\r\n\n\32\0' && head -c 300000 "$home/bin/tickprof.exe"; } >bytes
  cp "$stored"/{firmware.elf,packed.tplog} .
  linux export firmware.elf packed.tplog --format perfetto -o expected
  x86_64-w64-mingw32-gcc-posix "$here/pipe.c" -o pipe.exe
  cp "$home/bin/tickprof.exe" .
  timeout 120 wine pipe.exe 'tickprof record - -o piped' <bytes || true # They are no log.
  cmp bytes piped
  timeout 120 wine pipe.exe 'tickprof export firmware.elf - --format perfetto -o -' <packed.tplog |
    cmp expected -
  dd if=bytes status=none | windows record - -o from-linux || true
  cmp bytes from-linux
}

takes_any_path() {
  mkdir Проект
  cp "$stored/firmware.elf" Проект/größe.elf
  cp "$stored/plain.tplog" "Проект/測 定.tplog"
  same info Проект/größe.elf "Проект/測 定.tplog"
  windows export "Z:${PWD//\//\\}\\Проект\\größe.elf" 'Проект\測 定.tplog' --format folded -o 'Проект\出力'
  expect_in Проект/出力 'control;filter'
  windows record "Проект/測 定.tplog" -o Проект/写し
  cmp "$stored/plain.tplog" Проект/写し
  windows record "Проект/測 定.tplog" -o Проект/写し 2>refusal || true
  expect_in refusal 'Проект/写し exists'
}

# A compiler on Windows writes paths so, here in code page 1252.
reads_paths_of_windows() {
  copy_firmware "$work/linux"
  printf '#line 1 "C:\\\\J\xfcrgen\\\\main.c"\n' | cat - "$here/firmware/main.c" >main.c
  make
  expect_profile "$work/linux" build/app.elf
  windows report build/app.elf run.tplog --format json >report.json
  expect_in report.json '"C:/Jürgen/main.c"'
  windows html build/app.elf run.tplog -o page.html
}

writes_the_same_page() {
  copy_firmware "$work/linux"
  make
  expect_profile "$work/linux" build/app.elf
  linux html build/app.elf run.tplog -o linux.html
  windows html build/app.elf run.tplog -o windows.html
  cmp linux.html windows.html
}

patches_the_same() {
  copy_firmware "$work/linux"
  make TICKPROF_AFTER_LINKING=1
  linux patch build/app.elf.unpatched -o linux.elf
  echo old >windows.elf
  windows patch build/app.elf.unpatched -o windows.elf
  cmp linux.elf windows.elf
  expect_profile "$work/linux" windows.elf
}

# usage: port_in FILE
port_in() {
  await grep -q '127\.0\.0\.1:[0-9]' "$1" && grep -aom1 '127\.0\.0\.1:[0-9]*' "$1"
}

# usage: serve SOCAT-ADDRESS
# Prints the address at which it is served.
serve() {
  timeout 100 socat -d -d -u "$1" TCP-LISTEN:0,bind=127.0.0.1 >socat.log 2>&1 &
  port_in socat.log
}

records_from_tcp() {
  local address
  cp "$stored/packed.tplog" log
  address=$(serve OPEN:log)
  windows record "tcp:$address" -o connected
  cmp log connected
  # A port that is free.
  timeout 1 socat -d -d TCP-LISTEN:0,bind=127.0.0.1 STDOUT 2>free.log || true
  address=$(port_in free.log)
  timeout 100 socat -u OPEN:log "TCP:$address,retry=300,interval=0.2" &
  windows record "listen:$address" -o listened
  cmp log listened
}

# usage: in_console ARGUMENT...
# Starts the command in a terminal, which Wine makes a console. Its status goes to a file.
in_console() {
  terminal=(tmux -S "$work/terminal-$BASHPID" -f /dev/null)
  trap '"${terminal[@]}" kill-server' EXIT
  # shellcheck disable=SC2016 # It is for that shell.
  "${terminal[@]}" new-session -d -x 120 -y 40 bash -c \
    'trap : INT; wine "$@"; echo $? >status; sleep 100' - "$home/bin/tickprof.exe" "$@"
}

shows() { "${terminal[@]}" capture-pane -p | tee screen | grep -qF "$1"; }

stops_on_ctrl_c() {
  cp "$stored/packed.tplog" log
  in_console record "tcp:$(serve OPEN:log,ignoreeof)" -o kept
  await cmp -s log kept
  "${terminal[@]}" send-keys C-c
  await test -s status
  expect "the status" "$(<status)" 0
  await shows stopped
}

watches_in_a_console() {
  cp "$stored"/{firmware.elf,plain.tplog} .
  in_console watch firmware.elf "tcp:$(serve OPEN:plain.tplog,ignoreeof)"
  await shows filter
  "${terminal[@]}" send-keys q
  await test -s status
  expect "the status" "$(<status)" 0
}

serves_the_live_page() {
  cp "$stored"/{firmware.elf,plain.tplog} .
  windows watch firmware.elf "tcp:$(serve OPEN:plain.tplog,ignoreeof)" --web --duration 15s >said 2>&1 &
  curl -sSf --noproxy 127.0.0.1 "http://$(port_in said)/" -o page.html
  expect_in page.html '<script'
  wait $!
}

# Wine makes a COM port of a pseudo-terminal.
records_from_a_com_port() {
  cp "$stored/packed.tplog" log
  mkfifo wire
  timeout 100 socat -u OPEN:wire,rdwr PTY,link=port,rawer &
  # shellcheck disable=SC2064 # It is this job.
  trap "kill $!" EXIT
  await test -e port
  ln -sf "$(readlink port)" "$WINEPREFIX/dosdevices/com1"
  windows record COM1 --baud 921600 --until-stop -o received >said 2>&1 &
  await test -e received || { cat said && false; }
  # Opening a port empties it, and nothing shows when that is over.
  for pause in 2 10 30; do
    sleep "$pause"
    cat log >wire
    if timeout 10 tail --pid=$! -f /dev/null; then break; fi
  done
  wait $! || { cat said && false; }
  cmp log received
  windows record COM77 -o none 2>refusal || true
  expect_in refusal 'cannot open COM77'
}

make_on_windows() {
  WINEPATH="Z:$work/tools" timeout 300 wine "$checkout/build/packaging/windows/prefix/bin/make.exe" "$@" |
    tr -d '\r' | tee made
}

# Make and cmd.exe are Windows programs here, and there is no sh on the PATH. The compiler is relayed.
builds_with_make_and_cmd() {
  mkdir "$work/tools"
  x86_64-w64-mingw32-windres -I "$checkout/decoder/platform" "$checkout/decoder/platform/windows.rc" manifest.o
  x86_64-w64-mingw32-gcc-posix "$here/relay.c" manifest.o -o "$work/tools/arm-none-eabi-gcc.exe"
  copy_firmware "Z:$home"
  make_on_windows
  expect_profile "$work/linux" build/app.elf
  make_on_windows
  expect_in made 'is up to date'
  printf 'noise_*\r\n' >"left out.txt"
  make_on_windows "TICKPROF_EXCLUDE_FILE=left out.txt"
  expect_profile "$work/linux" build/app.elf $'control 600\ncontrol;filter 1800'
  make_on_windows -j2 TICKPROF_AFTER_LINKING=1 TICKPROF_EXCLUDE_FUNCTIONS='filt*'
  expect_profile "$work/linux" build/app.elf $'control 2000\ncontrol;noise_source 400'
  make_on_windows TICKPROF_EXCLUDE_SOURCES=main.c
  expect "the calls of probes" "$(arm-none-eabi-nm build/main.o | grep cyg_profile)" ""
}

check_windows() {
  export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
  unset DISPLAY SHELL TMUX
  home="$work/Program Files (x86)/tickprof"
  unpack_linux "$work/linux"
  unzip -q "$packages"/*windows*.zip -d "${home%/*}"
  mv "$home"-* "$home"
  # One server for all the checks, and only this prefix's.
  mkdir "$WINEPREFIX"
  wineserver --persistent=60
  timeout 300 wine wineboot --init >/dev/null 2>&1

  check windows.needs-nothing-installed needs_only_windows
  check windows.has-licences has_licences "$home" libz-mingw-w64 mingw-w64-common ncurses original-awk
  check windows.holds-the-target-side holds_the_target_side
  check windows.reports prints_the_same_reports
  check windows.exports writes_the_same_exports
  check windows.pipes passes_any_byte_through_pipes
  check windows.paths takes_any_path
  check windows.compilers-paths reads_paths_of_windows
  check windows.html writes_the_same_page
  check windows.patch patches_the_same
  check windows.tcp records_from_tcp
  check windows.ctrl-c stops_on_ctrl_c
  check windows.watch watches_in_a_console
  check windows.live-page serves_the_live_page
  check windows.com-port records_from_a_com_port
  check windows.make-without-sh builds_with_make_and_cmd
  wineserver --kill
}
