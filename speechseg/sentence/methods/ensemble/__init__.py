"""Methods that hold other methods: the hybrid, the combiner and the reranker."""
