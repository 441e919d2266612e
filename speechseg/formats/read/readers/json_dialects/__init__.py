"""One module for each producer of JSON. Each has `matches(node)` and `read(nodes, name)`."""
