"""The sentence methods. Each gives posteriors over none, statement and question at every gap."""
