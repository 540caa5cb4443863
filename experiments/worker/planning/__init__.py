"""The job that plans a draft: the widths that it could have, from a pilot or from its classifiers."""
