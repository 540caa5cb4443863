"""Adds people's groups and assigned conditions to the tables about them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from experiments.domain.results.export.photo_facts import column_names
from experiments.domain.results.splits import answer_groups
from experiments.models import Study
from laconic.bundle.codebook.people import SESSIONS, TRIALS
from laconic.bundle.table import TEXT, Column, Table
from laconic.core.factors import values_of

LINK_GROUP = Column("link_group", TEXT, "The group that the person's link named. Empty once they have withdrawn.")


class GroupColumns:
    """A study with no groups, and no factor between people, gets no more columns."""

    def __init__(self, study: Study) -> None:
        self.study, self.between = study, [factor.attribute for factor in study.design_factors if factor.is_between]
        self.columns = [LINK_GROUP] * bool(study.link_groups)
        if study.question_groups:
            about = f"The person's answer to question {study.group_question}. Empty if they gave none."
            self.columns.append(Column("answer_group", TEXT, about))
        self.columns += (
            Column(column, TEXT, f"The value of the attribute “{name}” that the person was assigned at random.")
            for column, name in column_names("assigned_", self.between).items()
        )

    def _widens(self, table: Table) -> bool:
        return bool(self.columns) and table.name in (SESSIONS.name, TRIALS.name)

    def widened(self, table: Table) -> Table:
        return replace(table, own_columns=[*table.own_columns, *self.columns]) if self._widens(table) else table

    def added_to(self, table: Table, rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        if not self._widens(table):
            return iter(rows)
        answers = answer_groups(self.study)
        values = {
            pk: (
                *[group] * bool(self.study.link_groups),
                *[answers.get(pk, "")] * bool(self.study.question_groups),
                *(values_of(condition).get(name, "") for name in self.between),
            )
            for pk, group, condition in self.study.sessions.values_list("pk", "group", "condition")
        }
        place, empty = [column.name for column in table.columns].index("session"), ("",) * len(self.columns)
        return ((*row, *values.get(row[place], empty)) for row in rows)
