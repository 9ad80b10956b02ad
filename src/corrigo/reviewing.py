"""The part of a project that asks questions, takes their answers and says how the review stands."""

import sys
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from corrigo import progress
from corrigo.errors import CorrigoError
from corrigo.model import Question, Subject
from corrigo.replica import KindModel, Replica, check_user
from corrigo.review import SAMPLINGS
from corrigo.review.advice import HORIZON, Advice, advise
from corrigo.review.audit import Audit
from corrigo.review.folds import cross_validated
from corrigo.review.history import ROUND, Forecast, recent_outcomes
from corrigo.review.indicators import ROUNDS_SHOWN, indicators, relative
from corrigo.review.loop import Batch, BatchSize, questions_until
from corrigo.review.selection import check_strategy, plan, select, unseen

AUDIT_BUDGET = 100


class Reviewing(Replica[KindModel]):
    def ask(
        self,
        count: int = 10,
        *,
        user: str | None = None,
        strategy: str = "auto",
        audit: bool | str = False,
        seed: int = 0,
        avoid: Collection[Subject] = (),
    ) -> list[Question]:
        """Up to `count` questions that this user has not answered or skipped, on no subject to `avoid`.

        With `audit`, True or the name of a sampling, they are a random sample that measures the result.
        """
        check_user(user)
        check_strategy(strategy)
        _check_whole(count, "Cannot ask {!r} questions.")
        _check_whole(seed, "A seed is a whole number from 0, not {!r}.")
        self._checkpoint()
        with self._current() as model:
            random = np.random.default_rng([seed, len(self._log.standing)])
            if audit:
                self._begin_audit_if_needed(model, audit, random)
                return self._audit_questions(model, count, user, avoid)
            agenda = model.agenda()
            reasons = select(agenda, count, {*self._log.seen_by(user), *avoid}, strategy, model.unit, random)
            worth, outlook, questions = agenda.worth(np.array(list(reasons), int)), agenda.outlook(), []
            with self._store.writing():
                for (place, reason), gain in zip(reasons.items(), worth.gains, strict=True):
                    subject, belief = agenda.subject(place), agenda.belief(place)
                    decision = model.decide(subject)
                    name = self._store.note_question(subject, Forecast(decision, 1 - belief[decision], outlook))
                    questions.append(Question(name, subject, model.options(subject), belief, float(gain), reason))
            return questions

    def answer(self, question_id: str, value: Any, *, user: str | None = None) -> int:
        """Choose one of a question's options, given as itself or as its text. Returns the feedback id."""

        def append(model: KindModel) -> int:
            subject = self._subject(question_id)
            return self._store.append("answer", subject, self._choice(model, subject, value), user)

        return self._record(append, user, str(question_id))

    def _choice(self, model: KindModel, subject: Subject, value: Any) -> Any:
        """The option that an answer names."""
        options = {str(option): option for option in model.options(subject)}
        if str(value) not in options:
            raise CorrigoError(f"{value!r} is not an answer to this question. Choose from {', '.join(options)}.")
        return options[str(value)]

    def skip(self, question_id: str, *, user: str | None = None) -> int:
        """Never put this question to this user again. Returns an id that `undo` accepts."""
        return self._record(lambda _: self._store.append("skip", self._subject(question_id), user=user), user)

    def review(
        self,
        *,
        budget: int | None = None,
        uncertainty: float | None = None,
        batch: Batch = "auto",
        user: str | None = None,
        strategy: str = "auto",
        audit: bool | str = False,
        seed: int = 0,
    ) -> Iterator[Question]:
        """Questions one by one, each to be answered or skipped before the next is taken.

        They end after `budget` answers, or once the `uncertainty` is down to that many bits, whichever comes first.
        With neither, they end when the advice is to stop, or for an audit after 100 answers.
        """
        if budget is not None:
            _check_whole(budget, "A budget is a number of answers, not {!r}.")
        if uncertainty is not None and not uncertainty >= 0:
            raise CorrigoError(f"A target uncertainty is a number of bits from 0, not {uncertainty!r}.")
        if audit and budget is None:
            budget = AUDIT_BUDGET
        with self._current():
            start = self._log.position

        def wanted() -> int:
            if budget is None or uncertainty is not None:
                self._checkpoint()  # a refit that is due may itself reach the goal
            with self._current() as model:
                if uncertainty is not None and model.agenda().outlook().uncertainty <= uncertainty:
                    return 0
                if budget is None:
                    return 0 if uncertainty is None and self.advice().stop else sys.maxsize
                given = (each for each in self._log.live if each.id > start and each.user == user)
                return max(budget - sum(each.action == "answer" for each in given), 0)

        def ask(count: int) -> list[Question]:
            return self.ask(count, user=user, strategy=strategy, audit=audit, seed=seed)

        def is_open(subject: Subject) -> bool:
            with self._current() as model:
                return bool(audit or len(model.agenda().places([subject])))

        return questions_until(wanted, ask, is_open, BatchSize(batch))

    def advice(self) -> Advice:
        """About how many errors remain, what the next answers should fix, and whether to stop."""
        return self._assess()[0]

    def uncertainty(self) -> float:
        """In bits, summed over all decisions."""
        with self._current() as model:
            return model.agenda().outlook().uncertainty

    def audit(self) -> dict[str, Any] | None:
        """What the latest audit has measured of the result as it was when that began, as JSON values."""
        with self._current() as model, self._store.reading():
            if (audit := self._latest_audit()) is None:
                return None
            live = self._log.live
            return audit.report(model, audit.answers(live)) | {"feedback_since": audit.other_feedback(live)}

    def cross_validate(self, folds: int = 5) -> dict[str, Any]:
        """Accuracy on the questions asked, and its relative rise over the last three rounds. Each fold is a refit."""
        if not isinstance(folds, int) or folds < 2:
            raise CorrigoError(f"Cross-validation needs at least 2 folds, not {folds!r}.")
        with self._current() as model:
            live = self._log.live
        with progress.stages("Cross-validating", 2 * folds) as begin:
            now = cross_validated(model, live, folds, begin)
            before = cross_validated(model, live[: -ROUND * ROUNDS_SHOWN], folds, begin)
        rise = None if now is None or before is None else relative(now - before, before)
        return {"folds": folds, "accuracy_on_questions_asked": now, "improvement_rate": rise}

    def _assess(self) -> tuple[Advice, dict[str, Any]]:
        with self._current() as model:
            with self._store.reading():
                outcomes = recent_outcomes(self._store, self._log)
            # What a named user has answered is still open, but asking again would fix less than the model expects.
            spent = self._log.seen_by(None) | {entry.subject for entry in self._log.live if entry.action == "answer"}
            agenda = model.agenda()
            now, steps = agenda.outlook(), plan(agenda, unseen(agenda, spent), HORIZON)
        removed = steps[ROUND].removed if len(steps) > ROUND else now.uncertainty if steps else 0.0
        advice = advise(now, [step.fixes for step in steps], outcomes, model.unit)
        return advice, {"uncertainty_bits": now.uncertainty} | indicators(now, outcomes, removed)

    def _latest_audit(self) -> Audit | None:
        """Within a transaction."""
        saved = self._store.latest_audit()
        return None if saved is None else Audit(**saved)

    def _begin_audit_if_needed(self, model: KindModel, sampling: bool | str, random: np.random.Generator) -> None:
        """The latest goes on, unless the review has moved on from it or another sampling is asked for."""
        with self._store.reading():
            audit = self._latest_audit()
        if audit and sampling in (True, audit.sampling) and not audit.is_stale(self._log.live):
            return
        with progress.stages("Drawing an audit", 1) as begin:
            begin("listing the decisions")
            name = sampling if isinstance(sampling, str) else SAMPLINGS[0]
            audit = Audit.begin(model, model.frame(), name, self._log.position, random)
        with self._store.writing():
            self._store.save_audit(vars(audit), is_new=True)

    def _audit_questions(
        self, model: KindModel, count: int, user: str | None, avoid: Collection[Subject]
    ) -> list[Question]:
        outlook, questions = model.agenda().outlook(), []
        with self._store.writing():
            audit = self._latest_audit()
            assert audit is not None
            done = self._log.seen_by(user, audit.position) | audit.answers(self._log.live).keys() | set(avoid)
            pending, reason = audit.pending(count, done), f"Drawn for the audit, by {audit.sampling} sampling."
            self._store.save_audit(vars(audit.having_asked(pending)), is_new=False)
            for subject, (decision, doubt) in pending.items():
                options = model.options(subject)
                belief = {option: 1 - doubt if option == decision else doubt / (len(options) - 1) for option in options}
                name = self._store.note_question(subject, Forecast(decision, doubt, outlook))
                questions.append(Question(name, subject, options, belief, 0.0, reason))
        return questions

    def _subject(self, question_id: str) -> Subject:
        if (subject := self._store.question_subject(str(question_id))) is None:
            raise CorrigoError(f"This project has no question {question_id!r}. Get question ids from ask.")
        return subject


def _check_whole(number: object, complaint: str) -> None:
    if not isinstance(number, int | np.integer) or number < 0:
        raise CorrigoError(complaint.format(number))
