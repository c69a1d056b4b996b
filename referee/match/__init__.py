"""One game under competition rules. Events go in and events come out: nothing here does I/O or reads a clock."""
