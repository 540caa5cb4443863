"""How wide the factor's interval will be in a study that has yet to be run."""
