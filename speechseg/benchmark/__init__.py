"""Speed and memory, each as a ratio of two measurements from one run, so that machines can be compared."""
