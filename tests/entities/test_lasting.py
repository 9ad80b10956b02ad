"""Any sequence of changes to a project: what binds holds, ids last, and reopening changes nothing."""

import tempfile
from itertools import product
from pathlib import Path

import polars as pl
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import corrigo
from corrigo.demo import contacts

TABLE = contacts(25)[0]
picks = st.lists(st.integers(0, 11), min_size=2, max_size=4, unique=True)  # among few, so that edits collide
users = st.sampled_from([None, None, "ana", "bo"])


class Lasting(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.project = corrigo.resolve(TABLE[:35], project=Path(self.folder.name) / "p.corrigo")
        self.entities, self.retired, self.position = self.current(), set(), 0

    def teardown(self):
        self.project.close()
        self.folder.cleanup()

    def current(self):
        return dict(self.project.result().select("id", "entity").rows())

    def records(self, places):
        ids = sorted(self.entities)
        return [ids[place] for place in places]

    @rule(start=st.integers(0, TABLE.height - 1), count=st.integers(1, 6), shout=st.booleans())
    def add(self, start, count, shout):
        rows = TABLE[start : start + count]
        self.project.add(rows.with_columns(pl.col("city").str.to_uppercase()) if shout else rows)

    @precondition(lambda self: len(self.entities) > 20)
    @rule(places=picks, erase=st.booleans())
    def remove(self, places, erase):
        (self.project.forget if erase else self.project.remove)(self.records(places[:2]))

    @rule(same=st.booleans(), user=users)
    def answer(self, same, user):
        for question in self.project.ask(2, user=user):
            self.project.answer(question.id, "same" if same else "different", user=user)

    @rule(places=picks, user=users, group=st.booleans())
    def link(self, places, user, group):
        records = self.records(places)
        self.project.link(records, but=records[-1:] * group, user=user)

    @rule(places=picks, user=users)
    def separate(self, places, user):
        records = self.records(places)
        self.project.separate(records[:1], records[1:], user=user)

    @precondition(lambda self: self.project.feedback())
    @rule(place=st.integers(0, 100))
    def undo(self, place):
        live = self.project.feedback()
        self.project.undo(live[place % len(live)].id)

    @rule(refit=st.booleans())
    def reopen(self, refit):
        if refit:
            self.project.refit()
        before = self.project.result()
        with corrigo.open(self.project.path) as other:
            assert other.result().equals(before) and other.changes().equals(self.project.changes())
        self.project.close()
        self.project = corrigo.open(self.project.path)

    @invariant()
    def binding_feedback_holds_unless_a_newer_entry_is_shown_to_overrule_it(self):
        entity, overruled = self.current(), {older for older, _ in self.project.conflicts()}
        for entry in self.project.feedback():
            subject, said = entry.subject, entry.value or entry.action
            together = subject if said in ("link", "same") else subject[0] if said == "group" else ()
            apart = product(*subject) if said in ("separate", "group") else [subject] * (said == "different")
            if entry.binding and entry.id not in overruled:
                assert len({entity[record] for record in together if record in entity}) <= 1
                assert not any(a in entity and entity[a] == entity.get(b) for a, b in apart)

    @invariant()
    def no_id_is_reused_and_every_change_of_one_is_an_event(self):
        before, now = self.entities, self.current()
        assert not self.retired & set(now.values())
        self.retired |= set(before.values()) - set(now.values())
        events = self.project.changes(self.position)
        named = {*events["entity"], *events["other"]}
        moved = [record for record in before.keys() | now.keys() if before.get(record) != now.get(record)]
        assert {side[record] for record in moved for side in (before, now) if record in side} <= named
        self.entities, self.position = now, events["entry"].max() or self.position


TestLasting = Lasting.TestCase
TestLasting.settings = settings(
    max_examples=8, stateful_step_count=25, deadline=None, derandomize=True, database=None, phases=[Phase.generate]
)
