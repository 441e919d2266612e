"""The boundary prior: how likely a topic is to start at each gap, and how that is learnt."""
