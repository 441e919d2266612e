"""From segment scores and boundary priors to boundaries."""
