"""Discriminative methods over n-grams and prosody (§1.2.2 and §1.2.3)."""
