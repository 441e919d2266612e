"""The public functions, a module per task. Users reach them as `speechseg.NAME`. Nothing here prints."""
