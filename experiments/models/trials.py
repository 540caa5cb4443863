import secrets

from django.db import models
from django.utils import timezone

from experiments.kinds import KINDS
from experiments.models.photos import Photo
from experiments.models.studies import Cell, Study


def new_token() -> str:
    return secrets.token_hex(16)


# Session.forfeits_bonus, for a query.
FORFEITS_BONUS = models.Q(is_excluded=True) & (~models.Q(exclusion_reason="") | models.Q(rule_broken=""))


class Session(models.Model):
    """One participant's visit to a study."""

    class Status(models.TextChoices):
        PLAYING = "playing"
        COMPLETED = "completed"
        FAILED_CHECKS = "failed_checks"  # finished, but failed most catch trials
        NO_CONSENT = "no_consent"
        SCREENED_OUT = "screened_out"

    class ScreenOut(models.TextChoices):
        """Why somebody was screened out."""

        EQUIPMENT = "equipment", "lacked the screen, browser or card"
        ANSWER = "answer", "gave an answer that ruled them out"
        EARLIER_STUDY = "earlier_study", "had taken part in an earlier study"
        MEASUREMENT = "measurement", "gave no plausible measurement"

    class Reason(models.TextChoices):
        """Why a session is flagged or excluded. Exports and the Methods text give these, and never typed words."""

        FAILED_CATCH_TRIALS = "failed_catch_trials", "Failed catch trials"
        CHANCE_ACCURACY = "chance_accuracy", "Chance accuracy"
        VOID_GUESSES = "void_guesses", "Guessing at the void"
        INHUMAN_SPEED = "inhuman_speed", "Inhuman speed"
        LONG_ABSENCE = "long_absence", "Long absence from the tab"
        TOO_EARLY = "too_early", "Right far earlier than others"
        NOT_SENT = "not_sent", "Not sent by the platform"
        RETURNED = "returned", "Returned their submission"
        REJECTED = "rejected", "Rejected on the platform"
        REPEATED = "repeated", "Took part more than once"
        PILOT = "pilot", "Pilot or test"
        TECHNICAL = "technical", "Technical fault"
        OTHER = "other", "Another reason"

    study = models.ForeignKey(Study, models.CASCADE, related_name="sessions")
    # `token` lets a person play, and is given again to anyone with the platform id.
    # `key` also allows withdrawal, so it is shown only once.
    token = models.CharField(max_length=32, unique=True, default=new_token)
    key = models.CharField(max_length=32, unique=True, default=new_token)
    platform_id = models.CharField(max_length=200, blank=True)
    is_preview = models.BooleanField(default=False)
    status = models.CharField(max_length=15, choices=Status, default=Status.PLAYING)
    screen_out = models.CharField(max_length=15, choices=ScreenOut, blank=True, default="", db_default="")
    consent_version = models.CharField(max_length=12, blank=True)
    answers = models.JSONField(default=list, blank=True)  # in the order of the questions; None where not yet asked
    group = models.CharField(max_length=40, blank=True, default="", db_default="")  # one of the study's link groups
    # Their value of each factor that varies between people, as laconic/core/factors.py writes it.
    condition = models.TextField(blank=True, default="", db_default="")
    main_trials_begun = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField(default=timezone.now)
    last_trial_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    answered_at = models.DateTimeField(null=True, blank=True)  # when the closing questions were sent
    is_excluded = models.BooleanField(default=False)
    exclusion_reason = models.CharField(max_length=200, choices=Reason, blank=True)  # given by hand
    # It may name people, so only those who see platform ids see it.
    exclusion_note = models.CharField(max_length=200, blank=True, default="", db_default="")
    # The first of the study's exclusion rules that it broke. It stays if the researcher includes them again.
    rule_broken = models.CharField(max_length=30, choices=Reason, blank=True, default="", db_default="")
    rules_checked_at = models.DateTimeField(null=True, blank=True)
    tally = models.JSONField(null=True, blank=True)  # a summary of its trials, kept once it has finished
    # Withdrawal deletes the trials and answers. What the payment list needs stays here.
    withdrawn_at = models.DateTimeField(null=True, blank=True)
    flags_at_withdrawal = models.JSONField(default=list, blank=True)
    points_at_withdrawal = models.IntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "platform_id"], condition=~models.Q(platform_id=""), name="one_run_per_platform_id"
            )
        ]
        indexes = [
            models.Index(fields=["study", "status", "last_trial_at"]),
            models.Index(
                fields=["finished_at"], condition=models.Q(tally__isnull=True, withdrawn_at=None), name="to_be_tallied"
            ),
        ]

    def __str__(self) -> str:
        return f"Participant {self.pk}"

    @property
    def may_start_again(self) -> bool:
        """Somebody who turned back may change their mind, or their screen, but not an answer that ruled them out."""
        if self.status == self.Status.SCREENED_OUT:
            return self.screen_out in ("", self.ScreenOut.EQUIPMENT) and not self.withdrawn_at
        return self.status == self.Status.NO_CONSENT

    @property
    def excluded_by(self) -> str:
        """Either "rule" or "hand", or nothing. A rule keeps the credit where the researcher has also given a reason."""
        return "" if not self.is_excluded else "rule" if self.rule_broken else "hand"

    @property
    def why_excluded(self) -> str:
        return self.get_rule_broken_display() if self.excluded_by == "rule" else self.get_exclusion_reason_display()

    @property
    def forfeits_bonus(self) -> bool:
        """A rule decides who is analysed. Only the researcher decides who is not paid."""
        return self.is_excluded and bool(self.exclusion_reason or not self.rule_broken)


class TrialQuerySet(models.QuerySet["Trial"]):
    def main(self) -> "TrialQuerySet":
        """Not practice or catch trials."""
        return self.filter(cell__role=Cell.Role.MAIN)

    def scored(self) -> "TrialQuerySet":
        """The trials whose points are paid for. They stay earned when a cross-test's image is erased."""
        return self.filter(cell__role__in=[Cell.Role.MAIN, Cell.Role.ERASED])

    def counted(self) -> "TrialQuerySet":
        """The trials that results rest on: ended, not practice or catch, and neither previewed nor excluded."""
        return (
            self.main().filter(session__is_preview=False, session__is_excluded=False).exclude(outcome=Trial.UNDER_WAY)
        )

    def attempts(self) -> "TrialQuerySet":
        """The counted trials that an accuracy is a share of. Walking away is no wrong answer, and a picture that
        missed its exposure time was not the one intended."""
        return self.counted().exclude(outcome=Trial.Outcome.ABANDONED).exclude(missed_exposure=True)

    def with_recognition(self) -> "TrialQuerySet":
        """Adds `is_recognised`: a right guess, unless it was made at the void, which shows nothing and so is luck."""
        with_voids = [kind.name for kind in KINDS.values() if kind.has_ladders]
        at_void = models.Q(step=0, cell__study__kind__in=with_voids) & ~models.Q(cell__role=Cell.Role.CATCH)
        recognised = models.Q(outcome=Trial.Outcome.RIGHT) & ~at_void
        return self.annotate(is_recognised=models.ExpressionWrapper(recognised, models.BooleanField()))

    def recognised(self) -> "TrialQuerySet":
        return self.with_recognition().filter(models.Q(is_recognised=True))


class Trial(models.Model):
    class Outcome(models.TextChoices):
        RIGHT = "right"
        WRONG = "wrong"
        GAVE_UP = "gave_up"
        TIMED_OUT = "timed_out"
        ABANDONED = "abandoned"

    UNDER_WAY = ""

    session = models.ForeignKey(Session, models.CASCADE, related_name="trials", db_index=False)
    cell = models.ForeignKey(Cell, models.RESTRICT, related_name="trials")
    photo = models.ForeignKey(Photo, models.PROTECT, related_name="trials")  # the cell's, here for the constraint
    position = models.PositiveIntegerField()  # in the session, from 0
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    answer = models.CharField(max_length=60, blank=True)
    points = models.IntegerField(default=0)
    # The frame on screen now, or at the end. Step 0 is the void, or the only frame.
    step = models.PositiveIntegerField(default=0)
    setting = models.CharField(max_length=30)  # as str(Setting)
    bytes = models.PositiveIntegerField()
    looked_ms = models.PositiveIntegerField(default=0)  # these two are sums over its actions
    away_ms = models.PositiveIntegerField(default=0)
    display_size = models.PositiveIntegerField(null=True)  # these two are as at its last action
    pixel_ratio = models.FloatField(null=True)
    # These four serve an exposure time. The picture is sent to one page only, which names itself here.
    sent_to = models.CharField(max_length=32, blank=True, default="", db_default="")
    shown_ms = models.FloatField(null=True)
    display_frame_ms = models.FloatField(null=True)
    missed_exposure = models.BooleanField(null=True)
    started_at = models.DateTimeField(default=timezone.now)
    last_action_at = models.DateTimeField(default=timezone.now)

    is_recognised: bool  # only where the query has asked for it

    objects = TrialQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["session", "position"], name="one_trial_per_position"),
            models.UniqueConstraint(fields=["session", "photo"], name="a_person_meets_a_photo_once"),
        ]
        indexes = [models.Index(fields=["started_at"], condition=models.Q(outcome=""), name="trials_under_way")]

    def __str__(self) -> str:
        return f"Trial {self.pk}"

    @property
    def is_luck(self) -> bool:
        return self.outcome == self.Outcome.RIGHT and not self.is_recognised


class Action(models.Model):
    """What a person did on seeing one frame. Each frame of a trial gets one action."""

    class Kind(models.TextChoices):
        ENHANCE = "enhance"
        GUESS = "guess"
        GIVE_UP = "give_up"
        TIME_OUT = "time_out"

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="actions", db_index=False)
    step = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    choice = models.CharField(max_length=60, blank=True)  # the class guessed, or the steered move
    setting = models.CharField(max_length=30)
    bytes = models.PositiveIntegerField()
    looked_ms = models.PositiveIntegerField()  # from the frame's paint to the action, with the tab in view
    away_ms = models.PositiveIntegerField()  # with the tab hidden
    display_size = models.PositiveIntegerField()
    pixel_ratio = models.FloatField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["trial", "step"], name="one_action_per_frame")]

    def __str__(self) -> str:
        return f"{self.kind} at step {self.step}"
