class LaconicError(Exception):
    """Something that the user can put right. Its message names the cause, and is shown as it is."""
