"""From any method's posteriors, and the input's own marks and speakers, to sentence ends."""
