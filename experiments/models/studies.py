import hashlib
import secrets
from functools import cached_property

from django.conf import settings
from django.db import models

from classifiers import catalogue
from classifiers.names import readable_names
from experiments.kinds import KINDS, LADDER, StudyKind, kind_choices
from experiments.models.classes import ClassSet
from experiments.models.languages import ENGLISH, site_language
from experiments.models.photos import Collection, Photo, PhotoFacts
from laconic.core.entropy import ENCODER
from laconic.core.errors import LaconicError
from laconic.core.factors import Factor
from laconic.core.fixed_levels import usual_levels
from laconic.core.questions import Question
from laconic.core.reductions import REDUCTIONS, Reduction, plugins, reduction_named

# In place of a reduction, for a photo that is shown whole.
UNREDUCED = "none"
# Whose image a cross-test's cell shows, if it is not a classifier's: "NAME", or "NAME (confident)".
ORIGINAL = "original"
PEOPLE = "people"
CONFIDENT_SUFFIX = " (confident)"


def new_link() -> str:
    return secrets.token_hex(8)


def all_reductions() -> list[str]:
    return list(REDUCTIONS)


class Study(models.Model):
    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Platform(models.TextChoices):
        LINK = "link", "A plain link"
        PROLIFIC = "prolific"
        SONA = "sona", "SONA"
        CONNECT = "connect", "CloudResearch Connect"

    class Unit(models.TextChoices):
        DEGREES = "degrees", "Degrees of visual angle"
        CM = "cm", "Centimetres"

    name = models.CharField(max_length=100)
    slug = models.SlugField(unique=True)
    link = models.SlugField(unique=True, default=new_link, editable=False)  # names the study to participants
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="owned_studies")
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True, related_name="shared_studies")
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    is_demo = models.BooleanField(default=False)
    is_simulated = models.BooleanField(default=False)  # only bots take part in such a study, and in no other
    # Its owner had its collections through a study from which they have been removed. It keeps the photos that it
    # opened with, but no copy, cross-test, new classifier or public page gets them, unless they are lent anew.
    is_cut_off = models.BooleanField(default=False, db_default=False, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True, blank=True)
    closed_at = models.DateTimeField(null=True, blank=True)

    # The design.
    kind = models.CharField(max_length=10, choices=kind_choices, default=LADDER.name)
    collection = models.ForeignKey(Collection, models.PROTECT, related_name="studies")
    class_set = models.ForeignKey(ClassSet, models.PROTECT, related_name="studies")
    source = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="cross_tests")
    origins = models.JSONField(default=list, blank=True)  # a cross-test's; see Cell.origin
    shows_descendants = models.BooleanField(default=False, db_default=False)  # a cross-test's, for the recognition gap
    photos_per_class = models.PositiveIntegerField(null=True, blank=True)  # null: all
    seed = models.PositiveIntegerField(default=1)
    reductions = models.JSONField(default=all_reductions)
    # By name, each plug-in reduction as it was when the study opened: the fields of a plugins.Record.
    plugin_reductions = models.JSONField(default=dict, db_default={}, blank=True, editable=False)
    trials_per_person = models.PositiveIntegerField(default=40)
    judgements_wanted = models.PositiveIntegerField(default=10, null=True, blank=True)  # null: never full
    practice_trials = models.PositiveIntegerField(default=2)
    catch_trials = models.PositiveIntegerField(default=3)
    ladder_steps = models.PositiveIntegerField(default=20)
    # {reduction: [number]}, as in laconic/core/fixed_levels.py. Read it with levels_of().
    fixed_levels = models.JSONField(default=dict, db_default={}, blank=True, editable=False)
    exposure_ms = models.PositiveIntegerField(null=True, blank=True, editable=False)  # null: until the answer
    display_size = models.PositiveIntegerField(default=512)  # CSS pixels
    # With a real size, each participant measures their screen, and gets a display size of their own.
    real_size = models.FloatField(null=True, blank=True)
    real_size_unit = models.CharField(max_length=10, choices=Unit, default=Unit.DEGREES, db_default=Unit.DEGREES)
    may_shrink = models.BooleanField(default=False)
    feedback = models.BooleanField(default=True)
    time_limit = models.PositiveIntegerField(null=True, blank=True)  # seconds a trial
    bonus_per_100_points = models.DecimalField(max_digits=6, decimal_places=3, default=0)
    encoder = models.CharField(max_length=100, blank=True)  # what counted every byte of this study

    # What results are split by. The first group of each list is the one that the others are compared with.
    factors = models.JSONField(default=list, db_default=[], blank=True, editable=False)  # read as design_factors
    link_groups = models.JSONField(default=list, db_default=[], blank=True, editable=False)
    group_question = models.PositiveIntegerField(null=True, blank=True, editable=False)  # its number, from 1

    # The flags that exclude by themselves: {a Session.Reason: {a field of flags.Limits: its value}}.
    exclusion_rules = models.JSONField(default=dict, db_default={}, blank=True, editable=False)

    # What classifiers are shown and told. An empty text stands for the usual one, in classifiers/options.py.
    machines_see_square = models.BooleanField(default=False)  # the participants' square, not the image stretched
    prompt_template = models.CharField(max_length=200, blank=True)
    class_prompts = models.JSONField(default=dict, blank=True)  # {class: prompt}, in place of the template
    chat_question = models.TextField(blank=True)

    # What participants read. With no consent text there is no consent step.
    language = models.CharField(max_length=20, default=site_language, db_default=ENGLISH)
    consent_text = models.TextField(blank=True)
    instructions_text = models.TextField(blank=True)
    debrief_text = models.TextField(blank=True)
    # The three texts are Markdown, except in studies from before it was offered.
    has_plain_texts = models.BooleanField(default=False, db_default=True)
    questions = models.JSONField(default=list, blank=True)  # read as questionnaire

    # Recruitment. Each exit is a completion code or a return URL.
    platform = models.CharField(max_length=10, choices=Platform, default=Platform.LINK)
    id_parameter = models.CharField(max_length=50, blank=True)  # blank: the platform's usual one
    requires_signed_links = models.BooleanField(default=False, db_default=False)  # on Prolific only
    exit_completed = models.CharField(max_length=1000, blank=True)
    exit_failed_checks = models.CharField(max_length=1000, blank=True)
    exit_no_consent = models.CharField(max_length=1000, blank=True)
    exit_screened_out = models.CharField(max_length=1000, blank=True)

    class Meta:
        ordering = ["-created_at"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    @property
    def traits(self) -> StudyKind:
        """What its kind of study does."""
        return KINDS[self.kind]

    @cached_property
    def classifier_names(self) -> dict[str, str]:
        """What pages and figures call each of its classifiers, by the exact name."""
        return readable_names(self.observers.values_list("name", flat=True))

    @property
    def is_draft(self) -> bool:
        return self.status == self.Status.DRAFT

    @property
    def may_be_deleted(self) -> bool:
        return self.is_draft or self.is_simulated

    def reduction(self, name: str) -> Reduction:
        """One of its reductions. A plug-in that has gone or changed still describes and measures its frames."""
        if name in self.plugin_reductions:
            return plugins.Recorded(plugins.Record(**self.plugin_reductions[name]))
        return reduction_named(name)

    def levels_of(self, reduction: str) -> list[int]:
        """The numbers of its fixed levels."""
        return self.fixed_levels.get(reduction, usual_levels(self.reduction(reduction)))

    @property
    def design_factors(self) -> list[Factor]:
        return [Factor(**factor) for factor in self.factors]

    @property
    def questionnaire(self) -> list[Question]:
        return [Question(**question) for question in self.questions]

    def questions_asked(self, is_early: bool) -> dict[int, Question]:
        """Those before the trials, or those after them, by their place in a session's answers."""
        return {place: each for place, each in enumerate(self.questionnaire) if each.is_early == is_early}

    @property
    def measures_distance(self) -> bool:
        return bool(self.real_size) and self.real_size_unit == self.Unit.DEGREES

    @property
    def question_groups(self) -> list[str]:
        """The answers that make groups. None unless the question is there, with two or more to choose from."""
        if not self.group_question or self.group_question > len(self.questions):
            return []
        options = self.questionnaire[self.group_question - 1].accepted
        return options if len(options) > 1 else []

    def absent_plugins(self) -> list[str]:
        """A sentence about each plug-in reduction that has gone or changed since the study opened."""
        records = {} if self.is_draft else self.plugin_reductions
        return [reason for name, record in records.items() if (reason := plugins.why_absent(name, record["version"]))]

    def prompts_for(self, classifier: str) -> tuple[str, ...]:
        """The texts that this classifier would be given, if it reads any."""
        mapping = self.class_set.mapping()
        return catalogue.prompts_for(classifier, mapping, self.prompt_template, self.class_prompts, self.chat_question)

    def check_encoder(self) -> None:
        """Call before counting bytes for this study, whose counts must all come from one encoder."""
        if self.encoder not in ("", ENCODER):
            raise LaconicError(f"This study counts bytes with {self.encoder}, and this site has {ENCODER}. Copy it.")

    @property
    def consent_version(self) -> str:
        return hashlib.sha256(self.consent_text.encode()).hexdigest()[:12] if self.consent_text else ""


class CellQuerySet(models.QuerySet["Cell"]):
    def main(self) -> "CellQuerySet":
        """The cells that are measured: not those of practice or catch trials."""
        return self.filter(role=Cell.Role.MAIN)


class Cell(PhotoFacts):
    """One thing to be judged: a photo under a reduction, with the label and facts that it had when the study opened."""

    class Role(models.TextChoices):
        MAIN = "main"
        PRACTICE = "practice"
        CATCH = "catch"
        ERASED = "erased"  # was a cross-test's main cell, until the person whose image it showed withdrew

    study = models.ForeignKey(Study, models.CASCADE, related_name="cells")
    photo = models.ForeignKey(Photo, models.PROTECT, related_name="cells")
    label = models.CharField(max_length=60)
    reduction = models.CharField(max_length=10)
    role = models.CharField(max_length=10, choices=Role, default=Role.MAIN)
    # In a cross-test, whose image this is: "original", "people", or a classifier's name.
    # A descendant of that image adds which one it is, as laconic/core/descendants.py writes it: "people > top-left".
    # With fixed levels, which one it is: "level-07".
    origin = models.CharField(max_length=255, blank=True)
    # A main cell's value of each factor, as laconic/core/factors.py writes it.
    condition = models.TextField(blank=True, default="", db_default="")
    # [[setting, bytes], …] from void to original; one frame where there is no ladder. Null until rendered.
    frames = models.JSONField(null=True)
    original_bytes = models.PositiveIntegerField(null=True)  # set with the frames
    # Judgements, finished or under way. Ties go by the lottery, which is drawn again at each turn.
    taken = models.PositiveIntegerField(default=0)
    lottery = models.FloatField(default=0)

    objects = CellQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "photo", "reduction", "origin"], name="one_cell")]
        indexes = [models.Index(fields=["study", "role", "taken", "lottery"], name="next_cell")]

    def __str__(self) -> str:
        return f"{self.photo}, {self.reduction}"
