import io
import secrets
import subprocess
import zipfile
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from django.db import connection
from django.utils import timezone

from experiments.domain.base import wiping
from experiments.domain.design import planning
from experiments.domain.monitoring.payments import payments
from experiments.domain.ops.backup import write_backup
from experiments.domain.play import sessions
from experiments.domain.play.assignment import next_trial
from experiments.domain.play.preparation.answers import save_closing
from experiments.domain.publishing import challenges
from experiments.domain.results import reports
from experiments.models import Action, Cell, CrossVerdict, Job, PlatformList, Report, Trial
from laconic.bundle.verify import verify
from tests.factories import join, make_study, make_user, play, run_jobs
from tests.galleries import as_user, finished_study

pytestmark = pytest.mark.django_db
ERASE = "/participants/erase/"


def found(user, who):
    return as_user(user).post(ERASE, {"who": who}).context["found"]


def test_owners_and_admins_find_and_erase_by_number_or_platform_id():
    study, elsewhere = make_study(owner=make_user()), make_study(owner=make_user())
    study.members.add(member := make_user())
    session, stays = play(study, platform_id="AbC"), play(study)
    other = play(elsewhere, platform_id="abc")
    assert found(study.owner, " abc ") == found(study.owner, str(session.pk)) == [session]
    assert found(make_user(admin=True), "ABC") == [session, other]
    assert found(member, "abc") == found(study.owner, "ab") == []

    as_user(member).post(ERASE, {"session": session.pk, "confirm": ""})
    as_user(study.owner).get(ERASE, {"session": session.pk, "confirm": ""})
    assert session.trials.count() == 4
    run_jobs()  # which keeps a tally of their trials
    (before,) = payments(study.sessions.filter(pk=session.pk), Decimal(1))
    as_user(study.owner).post(ERASE, {"session": [session.pk, other.pk], "confirm": ""})
    assert [each.trials.count() for each in (session, stays, other)] == [0, 4, 4]
    assert sum(study.cells.values_list("taken", flat=True)) == 4
    (after,) = payments(study.sessions.filter(pk=session.pk), Decimal(1))
    assert after == before and (after.session.platform_id, after.session.tally) == ("AbC", None)


def test_a_number_that_is_also_an_id_ticks_nobody():
    study = make_study(owner=make_user())
    first = join(study, "somebody")
    join(study, str(first.pk))
    page = as_user(study.owner).post(ERASE, {"who": first.pk})
    assert len(page.context["found"]) == 2 and "checked" not in page.text


def test_the_platform_id_can_be_forgotten_too():
    study = make_study(owner=make_user())
    sessions.exclude(session := play(study, platform_id="AbC"), "other", "AbC wrote to us")
    PlatformList.objects.create(study=study, statuses={"abc": "returned", "def": "approved"})
    as_user(study.owner).post(ERASE, {"session": session.pk, "confirm": "", "forget_id": "on"})
    session.refresh_from_db()
    assert (session.platform_id, session.exclusion_note) == ("", "")
    assert PlatformList.objects.get().statuses == {"def": "approved"}


def test_results_verdicts_and_a_cross_test_lose_what_rested_on_them_alone(tmp_path, django_capture_on_commit_callbacks):
    source = finished_study(per_class=1, players=2, baselines=["mean-image"])
    leaves, stays = source.sessions.order_by("pk")
    shared = leaves.trials.earliest("pk")
    stays.trials.filter(cell=shared.cell).update(setting=shared.setting, bytes=shared.bytes, step=shared.step)
    frozen = challenges.freeze(source, "Rules", "Terms")
    design = {"kind": "cross_test", "origins": ["people", "original"], "reductions": ["crop"], "trials_per_person": 3}
    cross = make_study(collection=source.collection, source=source, owner=source.owner, **design)
    cross.cells.filter(origin="original").update(taken=9)  # so that people's images are given out first
    judge, midway = play(cross), join(cross)
    cross.cells.filter(photo=shared.photo).update(taken=9)
    next_trial(midway.token)
    for study in (source, cross):
        reports.state_of(study)
    run_jobs()
    theirs = dict(leaves.trials.exclude(pk=shared.pk).values_list("photo", "setting"))
    points = sessions.points(judge)
    assert Report.objects.count() == 2 and points > 0

    def traces():
        return [
            sum(model.objects.filter(**{photo: pk, "setting": setting}).exists() for pk, setting in theirs.items())
            for model, photo in ((CrossVerdict, "cell__photo"), (Trial, "photo"))
        ] + [
            sum(
                Action.objects.filter(trial__session=judge, trial__photo=p, setting=s).count()
                for p, s in theirs.items()
            )
        ]

    assert traces() == [2, 2, 2]
    with django_capture_on_commit_callbacks(execute=True):
        sessions.withdraw(leaves)
    assert traces() == [0, 0, 0] and not Report.objects.exists()
    assert [cell.photo for cell in cross.cells.main().filter(origin="people")] == [shared.photo]
    assert sessions.points(judge) == points and Trial.objects.counted().filter(session=judge).count() == 1
    assert midway.trials.get().outcome == "abandoned" and play(cross, session=midway).status == "completed"
    assert not play(cross).trials.filter(cell__role=Cell.Role.ERASED).exists()
    assert frozen.challenge.sets.get().images == frozen.images

    reports.state_of(cross)
    run_jobs()
    assert reports.state_of(cross).is_current
    bundle = tmp_path / "bundle.zip"
    bundle.write_bytes(as_user(cross.owner).get(f"/studies/{cross.slug}/export/bundle.zip").getvalue())
    assert verify(bundle).differences == []


def test_a_plan_from_a_pilot_that_they_were_in_is_discarded(django_capture_on_commit_callbacks):
    pilot, other, draft = finished_study(), finished_study(), make_study(opened=False)
    kept = [planning.job_for(draft, each) for each in (pilot, other, None)][1:]
    with django_capture_on_commit_callbacks(execute=True):
        sessions.withdraw(pilot.sessions.get())
    assert list(draft.jobs.order_by("pk")) == kept


def database_files():
    """Everything but Postgres's write-ahead log, which only Postgres itself recycles."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            path = Path(connection.settings_dict["NAME"])
            return list(path.parent.glob(f"{path.name}*"))
        cursor.execute("CHECKPOINT")
        cursor.execute("SELECT current_setting('data_directory'), pg_relation_filepath('experiments_session')")
        return list(Path(*cursor.fetchone()).parent.iterdir())


def is_on_disk(text):
    if connection.vendor == "postgresql":
        return any(text.encode() in path.read_bytes() for path in database_files())
    # In another process, since closing one of SQLite's files here would drop this process's locks on it.
    return subprocess.run(["grep", "-qa", text, *database_files()], check=False).returncode == 0


@pytest.mark.django_db(transaction=True)
def test_an_erased_answer_leaves_the_disk_and_later_backups():
    study = make_study(questions=[{"text": "Any comments?", "options": []}])
    secret = secrets.token_hex(8)
    save_closing(session := play(study), {0: f"{secret} " * 20}, may_revise=False)
    play(study)
    run_jobs()
    assert is_on_disk(secret)
    sessions.withdraw(session)
    run_jobs()
    assert connection.vendor == "postgresql" or not is_on_disk(secret)
    write_backup(backup := io.BytesIO())
    with zipfile.ZipFile(backup) as archive:
        assert not any(secret.encode() in archive.read(name) for name in archive.namelist())

    # People have been playing, so the tables are not rewritten until they have gone.
    waiting = Job.objects.get(kind=Job.Kind.TIDY)
    assert waiting.status == "queued" and waiting.due_at > timezone.now() + timedelta(minutes=5)
    study.sessions.update(last_trial_at=timezone.now() - wiping.QUIET)
    Job.objects.update(due_at=timezone.now())
    run_jobs()
    assert not is_on_disk(secret) and not Job.objects.filter(kind=Job.Kind.TIDY).exists()


@pytest.mark.django_db(transaction=True)
def test_a_wipe_gives_way_to_a_long_reader():
    session = play(make_study())
    reader = connection.copy()
    try:
        with reader.cursor() as cursor:
            cursor.execute("BEGIN")
            cursor.execute("SELECT COUNT(*) FROM experiments_trial")
            sessions.withdraw(session)
            assert not wiping.wipe(rewrite=True)
    finally:
        reader.close()
    assert wiping.wipe(rewrite=True)
