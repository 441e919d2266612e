"""From a method's scores to probabilities, and the threshold at which a gap is cut."""
