import json

import pytest


class Game:
    """The game's two requests, as the browser makes them."""

    def __init__(self, client, session):
        self.client, self.session = client, session

    def post(self, what, body=""):
        self.reply = self.client.post(f"/play/{self.session.token}/{what}", body, content_type="text/plain")
        if self.reply.status_code == 200:
            self.state = json.loads(self.reply["Laconic-State"])
        return self.reply

    def next(self):
        return self.post("next")

    def act(self, kind, choice="", **changes):
        frame = {"position": self.state["position"], "step": self.state.get("step", 0)}
        viewing = {"looked_ms": 700, "away_ms": 0, "display_size": 512, "pixel_ratio": 2}
        return self.post("act", json.dumps({"kind": kind, "choice": choice} | frame | viewing | changes))

    @property
    def trial(self):
        return self.session.trials.latest("position")


@pytest.fixture
def start(client):
    def started(session):
        game = Game(client, session)
        game.next()
        return game

    return started
