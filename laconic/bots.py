"""Bot participants, which make the same requests as a browser.

A simulated study tells them each answer, and they give it, or not, by the throw of a die. With a `Sight`, they go by
what a classifier made of each frame instead. With an `Effect`, they need more in some conditions or groups."""

import asyncio
import html
import json
import math
import random
import re
import secrets
import ssl
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlencode, urljoin

import aiohttp

from laconic.bot_forms import filled_form
from laconic.core.errors import LaconicError
from laconic.effects import PERSON_SD, Effect
from laconic.sight import Plan, Sight

RETRY_SECONDS = 0.25
GIVING_UP = 0.05  # the share of trials
STEEPNESS = 10  # of accuracy's rise from the lowest fixed level to the highest


class Groups(NamedTuple):
    """Bots join each in turn."""

    of_link: Sequence[str] = ()
    question: int = 0  # its number, from 1
    answers: Sequence[str] = ()


class Habits(NamedTuple):
    accuracy: float = 0.8
    pause: float = 0  # seconds between actions, on average
    patience: float = 120  # seconds for which one request is sent again
    seconds: float = float("inf")  # after which a bot walks away
    seed: int = 1
    spread: float = 0  # seconds over which the bots of a wave begin
    sight: Sight | None = None
    effect: Effect | None = None
    groups: Groups = Groups()
    gap: float = 0  # by how much their accuracy is lower on descendants
    descendants: frozenset[int] = frozenset()  # the ids of those cells


class Acknowledged(NamedTuple):
    position: int
    step: int
    kind: str
    choice: str
    wait: float  # seconds until the reply was in


@dataclass
class BotSession:
    key: str = field(default_factory=lambda: secrets.token_hex(16))
    ending: str = "unfinished"  # or "finished", or "turned away"
    actions: list[Acknowledged] = field(default_factory=list)
    waits: list[float] = field(default_factory=list)  # of every request of the game, new trials too
    retries: int = 0


class Bot:
    def __init__(self, http: aiohttp.ClientSession, link: str, habits: Habits, number: int) -> None:
        self.http, self.link, self.habits = http, link, habits
        self.luck = random.Random(f"{habits.seed} {number}")
        self.session = BotSession()
        self.may_give_up = True
        self.care = habits.sight.care(habits.accuracy, self.luck) if habits.sight else {}
        self.keenness = self.luck.gauss(0, PERSON_SD) if habits.effect else 0
        self.frame_bytes = 0
        # Its groups, named as an Effect names them, and its answer to the question that makes groups.
        self.groups, self.answers = list[str](), dict[str, str]()
        of_link, question, answers = habits.groups
        if of_link:
            number, place = divmod(number, len(of_link))
            self.link += "?" + urlencode({"group": of_link[place]})
            self.groups.append(f"group:{of_link[place]}")
        if answers:
            self.answers[f"answer{question - 1}"] = answer = answers[number % len(answers)]
            self.groups.append(f"answer:{answer}")

    async def join(self) -> None:
        form: Any = {
            "key": self.session.key,
            "platform_id": f"bot-{self.session.key[:12]}",
            "status": "playing",
            "simulated": "1",
        }
        reply, body = await self._post(self.link, form)
        if reply.status == 409:
            self.session.ending = "turned away"
            return
        for _ in ("early questions", "measuring"):
            if form := filled_form(body.decode(errors="replace"), self.luck):
                reply, body = await self._post(str(reply.url), form | self.answers)
        page = body.decode(errors="replace")
        if not (paths := re.search(r'data-act="([^"]+)" data-next="([^"]+)"', page)):
            raise LaconicError(f"{self.link} is not the link of a simulated study (status {reply.status}).")
        self.act_url, self.next_url = (urljoin(self.link, path) for path in paths.groups())
        self.classes = [html.unescape(name) for name in re.findall(r'name="choice" value="([^"]+)"', page)]
        self.may_give_up, self.page_url = 'id="give-up"' in page, str(reply.url)
        self.display_size = int(re.findall(r'data-size="([0-9]+)"', page)[0])
        self.closing_answers = filled_form(page, self.luck)

    async def play(self) -> None:
        if self.habits.spread:
            await asyncio.sleep(self.habits.spread * self.luck.random())
        leaving_at = time.monotonic() + self.habits.seconds
        while self.session.ending == "unfinished" and time.monotonic() < leaving_at:
            if not (state := await self._state(self.next_url, json.dumps({"page": self.session.key}))):
                if self.closing_answers:
                    await self._post(self.page_url, self.closing_answers | self.answers)
                self.session.ending = "finished"
                return
            plan = self._plan(state)
            while state and not state.get("is_over") and time.monotonic() < leaving_at:
                state = await self._act(state, *self._decide(state, plan))

    def _plan(self, state: dict[str, Any]) -> Plan:
        if (sight := self.habits.sight) and state["cell"] in sight.ladders:
            return sight.plan(state["cell"], self.care, self.classes, self.luck)
        step, throw = max(1, round(state["last_step"] * self.luck.betavariate(3, 3))), self.luck.random()
        need, accuracy = math.inf, self.habits.accuracy - self.habits.gap * (state["cell"] in self.habits.descendants)
        if (effect := self.habits.effect) and state["cell"] in effect.cells:
            if state["last_step"] or "height" in state:
                step, throw, need = self._under(effect, state)
            else:  # a cross-test's image is what it is, so the effect is on accuracy
                accuracy /= effect.ratio(state["cell"], self.groups)
        elif "height" in state:  # a fixed level
            throw = self._throw_at(self.luck.random() < 1 / (1 + math.exp(-STEEPNESS * (state["height"] - 0.5))))
        if sight or throw < accuracy:  # no classifier scores practice or catch trials
            return Plan(step, state["label"], need)
        wrong = [name for name in self.classes if name != state["label"]]
        return Plan(step, "" if throw > 1 - GIVING_UP and self.may_give_up else self.luck.choice(wrong), need)

    def _under(self, effect: Effect, state: dict[str, Any]) -> tuple[int, float, float]:
        """A plan's step, the throw for its answer, and in a steered trial the bytes that it waits for."""
        cell = state["cell"]
        if "height" in state:
            threshold = effect.need(cell, self.groups, self.keenness, 0.5)
            return 0, self._throw_at(effect.sees(cell, threshold, self.luck)), math.inf
        need = effect.need(cell, self.groups, self.keenness, self.luck.betavariate(3, 3))
        if len(state["moves"]) > 1:
            return state["last_step"], self.luck.random(), need
        return effect.step_for(cell, need), self.luck.random(), math.inf

    def _throw_at(self, is_seen: bool) -> float:
        """At a fixed level: an ordinary throw, or else one that comes to a guess."""
        if is_seen:
            return self.luck.random()
        return 0 if self.luck.random() < 1 / len(self.classes) else 1

    def _decide(self, state: dict[str, Any], plan: Plan) -> tuple[str, str]:
        has_enough = state["step"] and self.frame_bytes >= plan.enough_bytes
        if state["moves"] and state["step"] < plan.step and not has_enough:
            return "enhance", self.luck.choice(state["moves"])
        if not plan.answer and self.may_give_up:
            return "give_up", ""
        return "guess", plan.answer or self.luck.choice(self.classes)

    async def _act(self, state: dict[str, Any], kind: str, choice: str) -> dict[str, Any] | None:
        if pause := self.habits.pause * self.luck.uniform(0.5, 1.5):
            await asyncio.sleep(pause)
        action = {"position": state["position"], "step": state["step"], "kind": kind, "choice": choice}
        viewing = {"looked_ms": round(pause * 1000), "away_ms": 0, "display_size": self.display_size, "pixel_ratio": 1}
        if "exposure_ms" in state:
            viewing |= {"shown_ms": state["exposure_ms"], "display_frame_ms": 17}
        after = await self._state(self.act_url, json.dumps(action | viewing))
        self.session.actions.append(Acknowledged(**action, wait=self.session.waits[-1]))
        return after

    async def _state(self, url: str, body: str = "") -> dict[str, Any] | None:
        sent_at = time.perf_counter()
        reply, content = await self._post(url, body)
        self.session.waits.append(time.perf_counter() - sent_at)
        self.frame_bytes = len(content)
        if not reply.ok:
            raise LaconicError(f"The site refused a bot's action (status {reply.status}): {content[:200]!r}")
        return None if reply.status == 204 else json.loads(reply.headers["Laconic-State"])

    async def _post(self, url: str, data: Any) -> tuple[aiohttp.ClientResponse, bytes]:
        """Sent again until the site answers, as the game does."""
        deadline = time.monotonic() + self.habits.patience
        while True:
            try:
                async with self.http.post(url, data=data) as reply:
                    if reply.status < 500:
                        return reply, await reply.read()
                    trouble = f"status {reply.status}"
            except (aiohttp.ClientError, TimeoutError) as error:
                trouble = str(error) or "no reply"
            if time.monotonic() > deadline:
                raise LaconicError(f"The site is not answering: {trouble}")
            self.session.retries += 1
            await asyncio.sleep(RETRY_SECONDS)


def send_bots(
    link: str,
    count: int,
    habits: Habits,
    at_once: int = 200,
    on_joined: Callable[[], None] = lambda: None,
    trust: ssl.SSLContext | None = None,
) -> list[BotSession]:
    """Bots come in waves. `on_joined` is called when a wave has joined, just before it plays."""

    async def waves() -> list[BotSession]:
        options: dict[str, Any] = {"cookie_jar": aiohttp.DummyCookieJar(), "timeout": aiohttp.ClientTimeout(total=60)}
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, ssl=trust or True), **options) as http:
            bots = [Bot(http, link, habits, number) for number in range(count)]
            for start in range(0, count, at_once):
                wave = bots[start : start + at_once]
                await asyncio.gather(*(bot.join() for bot in wave))
                on_joined()
                await asyncio.gather(*(bot.play() for bot in wave))
            return [bot.session for bot in bots]

    return asyncio.run(waves())
