"""The I/O around a table: the event loop, sockets, child processes and logs."""
