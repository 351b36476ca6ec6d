# Runs a script for Vivado with commands that only print themselves, and give their last word.
proc unknown {command args} {
    puts "$command [join $args]"
    switch -glob -- "$command [lindex $args 0]" {
        "get_property PROGRESS" {return 100%}
        "get_property STATS.WNS" {return $::env(SLACK)}
        "add_files *" {
            foreach file [lindex $args end] {
                if {$file ne "-top" && ![file exists $file]} {error "no file $file"}
            }
        }
        "launch_runs *" {
            file mkdir vivado/board/board.runs/impl_1
            close [open vivado/board/board.runs/impl_1/board_wrapper.bit w]
        }
    }
    return [lindex $args end]
}
rename exec {}
source [lindex $argv 0]
