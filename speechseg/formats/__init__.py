"""Files in (`read`) and files out (`write`), one module per format."""
