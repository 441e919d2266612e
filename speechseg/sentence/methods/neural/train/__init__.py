"""Training and adapting the network, which needs torch (the `train` extra)."""
