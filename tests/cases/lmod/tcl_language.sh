type module >/dev/null 2>&1 || . /usr/share/lmod/lmod/init/bash
m=$HOME/mf
put() { mkdir -p "$(dirname "$m/$1")"; cat > "$m/$1"; }
try() { echo "\$ $*"; "$@"; echo "[$?]"; }
export MODULEPATH=$m/Core
put Core/sim/4.2 <<'EOF'
#%Module1.0#####################
## A comment
proc ModulesHelp { } {
    global root
    puts stderr "\tSets up $root"
}
proc twice {text {gap -}} { return "$text$gap$text" }
set name    [lindex [split [module-info name] /] 0]
set version [file tail [module-info name]]
set root    /sw/$name/${version}
module-whatis   "Description: A simulator"
conflict $name
if { ![is-loaded base] } {
    module load base
}
setenv S_ROOT $root
setenv S_BIN $env(S_ROOT)/bin
setenv S_UP [string toupper [twice $name]]
setenv S_SUM [expr {(3 + 4) * 2 / 4}]
foreach part {lib lib64} { prepend-path S_LIBS [file join $root $part] }
if {[info exists env(S_NONE)] && $env(S_NONE) eq "x"} {
    setenv S_IF first
} elseif {$version >= 4.1 || [nosuch]} {
    setenv S_IF second
} else {
    setenv S_IF third
}
switch -- $version {
    4.1 - 4.2 { setenv S_CASE "four \"$version\"" }
    default { setenv S_CASE other }
}
if {[catch {set x $nothing} why]} { setenv S_WHY $why }
append-path S_LONG \
    /one
EOF
put Core/sim/5.0 <<< '#%Module'
put Core/sim/.version <<< $'#%Module1.0\nset ModulesVersion "4.2"'
put Core/base/1 <<< '#%Module'
try module avail
try module load sim
env | grep ^S_ | sort
module -t list
try module help sim
try module spider sim/4.2
try module unload sim
env | grep ^S_
module -t list
