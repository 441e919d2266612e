"""What the recipes share. `path.sh` makes this package importable."""
