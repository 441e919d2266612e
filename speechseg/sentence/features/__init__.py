"""What the classifiers see of a gap (§1.5): n-grams around it and its prosody, whichever of them the input has."""
