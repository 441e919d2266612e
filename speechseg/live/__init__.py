"""Sentences and topics as the words arrive, from the features, model and decoder that whole recordings get."""
