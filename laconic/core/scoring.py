"""Points for a guess. A blind guess earns nothing on average, and waiting for the original earns little."""

MOST_POINTS = 100
LEAST_POINTS = 20


def reward(step: int, last_step: int) -> int:
    """What a right guess earns at this step. A trial of one frame has a last step of 0."""
    if last_step == 0:
        return MOST_POINTS
    if step == 0:
        return 0  # the void shows nothing, so this is luck
    along = min(1, (step - 1) / max(1, last_step - 1))
    return round(MOST_POINTS - along * (MOST_POINTS - LEAST_POINTS))


def penalty(class_count: int) -> int:
    """What a wrong guess costs: enough to cancel a blind guesser's lucky hits."""
    return -(-MOST_POINTS // max(1, class_count - 1))
