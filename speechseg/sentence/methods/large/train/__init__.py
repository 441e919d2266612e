"""Training the head. Only this needs torch."""
