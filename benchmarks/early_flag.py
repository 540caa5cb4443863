"""How often simulated players are flagged as right far earlier than others: honest ones, and ones who know answers.

python -m benchmarks.early_flag
"""

from datetime import timedelta

import numpy as np

from laconic.cli.site import open_site

STUDIES, PLAYERS = 100, 100


def share_flagged(peers: int, trials: int, people_share: float, known: float) -> float:
    from experiments.domain.play.early_guesses import early_steps
    from experiments.domain.play.flags import DEFAULT_LIMITS, Norms, Reason, raised
    from tests.players import player

    luck, flagged = np.random.default_rng(1), 0
    for _ in range(STUDIES):
        early = early_steps([player(luck, trials, people_share) for _ in range(peers)], DEFAULT_LIMITS.peer_share)
        for _ in range(PLAYERS):
            flags = raised(
                player(luck, trials, people_share, known), timedelta(0), Norms(20, True, early, DEFAULT_LIMITS)
            )
            flagged += any(flag.name == Reason.TOO_EARLY for flag in flags)
    return flagged / STUDIES / PLAYERS


def main() -> None:
    open_site(migrate=False)
    print("peers  trials  between people   honest  knows half  knows 3/4  knows all")
    for peers, trials, people_share in ((100, 40, 0.1), (100, 40, 0.2), (100, 40, 0.4), (5, 40, 0.2), (100, 20, 0.2)):
        shares = (f"{share_flagged(peers, trials, people_share, known):10.2%}" for known in (0, 0.5, 0.75, 1))
        print(f"{peers:5} {trials:7} {people_share:13.0%}", *shares)


if __name__ == "__main__":
    main()
