# ruff: noqa: F401
from experiments.models.allowances import Allowance
from experiments.models.challenges import Challenge, FrozenSet, Submission
from experiments.models.classes import ClassSet, ImageClass
from experiments.models.imports import Import, ImportLine
from experiments.models.jobs import Job
from experiments.models.machines import ChatReply, LadderScores, MachineResult, Observer
from experiments.models.measurements import Measurement
from experiments.models.payments import Bonus, BonusFile, PlatformList
from experiments.models.photos import Collection, ComparedStudy, NearCopy, Photo, Verdict
from experiments.models.protocols import Protocol
from experiments.models.publications import Publication
from experiments.models.receipts import Receipt
from experiments.models.reports import CrossVerdict, Report, ReportFile
from experiments.models.studies import Cell, Study
from experiments.models.tokens import ApiToken
from experiments.models.trials import Action, Session, Trial
